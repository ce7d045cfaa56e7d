import { z } from 'zod';

export const outageSchema = z.object({
  cause: z.enum(['limit', 'outage', 'login', 'missing']),
  message: z.string(),
  /** ISO time. An agent may name one; the worker fills in the others. */
  retryAt: z.string().optional(),
  /** `retryAt` is the agent's own. */
  named: z.boolean().optional(),
  /** What the user must do, where waiting will not help. */
  repair: z.string().optional(),
});
export type Outage = z.infer<typeof outageSchema>;

const SHORTEST_WAIT_MS = 1000;

/** The outage with a time to ask again, which is never in the past. */
export function withRetryTime(outage: Outage, now: number, retryMs: number): Outage {
  const named = Date.parse(outage.retryAt ?? '');
  const at = Number.isNaN(named) ? now + retryMs : Math.max(named, now + SHORTEST_WAIT_MS);
  return { ...outage, retryAt: new Date(at).toISOString(), named: !Number.isNaN(named) };
}
