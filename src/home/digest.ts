import { createHash } from 'node:crypto';

/** A short, stable file name for some JSON values. */
export const digest = (...values: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 20);
