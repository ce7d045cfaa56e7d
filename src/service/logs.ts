import { createReadStream, createWriteStream } from 'node:fs';
import { stat, truncate } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

const limit = 5 * 2 ** 20;

/** Moves the end of a full log to `FILE.1`. Its writer keeps the file open, so it is emptied in place. */
export async function boundLog(file: string): Promise<void> {
  const size = await sizeOf(file);
  if (size <= limit) return;
  try {
    await pipeline(
      createReadStream(file, { start: size - limit, end: size - 1 }),
      createWriteStream(`${file}.1`, { mode: 0o600 }),
    );
  } finally {
    await truncate(file);
  }
}

export async function endOfLog(file: string): Promise<string> {
  const end = await text(createReadStream(file, { start: Math.max(0, (await sizeOf(file)) - 2000) }));
  return end.trim().split('\n').slice(-12).join('\n');
}

/** A line in the supervisor's own log. */
export const note = (line: string): void => console.error(`${new Date().toISOString()} ${line}`);

const sizeOf = (file: string): Promise<number> =>
  stat(file).then(
    ({ size }) => size,
    () => 0,
  );
