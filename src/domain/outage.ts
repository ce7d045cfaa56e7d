import { z } from 'zod';

export const outageSchema = z.object({
  cause: z.enum(['limit', 'outage', 'login', 'missing', 'unknown']),
  message: z.string(),
  /** ISO time. An agent may name one; the worker fills in the others. */
  retryAt: z.string().optional(),
  /** `retryAt` is the agent's own. */
  named: z.boolean().optional(),
  /** What the user must do, where waiting will not help. */
  repair: z.string().optional(),
  /** How often in a row it was met, with a wait between. */
  tries: z.number().optional(),
});
export type Outage = z.infer<typeof outageSchema>;

/** How often an error that nothing explains is met before the night stops asking. */
export const MAX_TRIES = 5;

export const isGivenUp = ({ cause, tries = 0 }: Outage): boolean => cause === 'unknown' && tries >= MAX_TRIES;

/** The model's service turned the request down, which says nothing of the task's work. */
export const isRejection = (cause: string): boolean => cause === 'refused' || cause === 'unknown';

/** A run that ends so on several tasks is the agent's fault. One that outruns a limit may just have too much to do. */
export const mayBeAgents = (cause: string | undefined): boolean =>
  cause === 'crashed' || cause === 'silent' || cause === 'invalid';

/** Equal for two reports of one error: without the ids, times and counts that follow its status. */
export function signatureOf(message: string): string {
  // No part of a time such as `2.5s` is a status.
  const words = message.replace(/\d+\.\d+/g, '0s').split(/[^\p{L}\p{N}_-]+/u);
  const status = words.findIndex((word) => /^\d{1,3}$/.test(word));
  return words
    .filter((word, at) => at === status || !/\d|^req_/.test(word))
    .join(' ')
    .trim();
}

const SHORTEST_WAIT_MS = 1000;

/** The outage with a time to ask again, which is never in the past. */
export function withRetryTime(outage: Outage, now: number, retryMs: number): Outage {
  const named = Date.parse(outage.retryAt ?? '');
  const at = Number.isNaN(named) ? now + retryMs : Math.max(named, now + SHORTEST_WAIT_MS);
  return { ...outage, retryAt: new Date(at).toISOString(), named: !Number.isNaN(named) };
}
