import { z } from 'zod';
import type { GitHub } from './connect.js';
import { optional } from './errors.js';

const pullSchema = z.object({
  number: z.number(),
  node_id: z.string(),
  title: z.string(),
  state: z.string(),
  merged: z.boolean(),
  draft: z.boolean().optional(),
  /** Null while GitHub works it out. */
  mergeable: z.boolean().nullish(),
  rebaseable: z.boolean().nullish(),
  mergeable_state: z.string().optional(),
  head: z.object({ sha: z.string(), ref: z.string() }),
  base: z.object({ ref: z.string() }),
});
export type LivePull = z.infer<typeof pullSchema>;

export async function readPull({ octokit, at }: GitHub, number: number): Promise<LivePull> {
  return pullSchema.parse((await octokit.pulls.get({ ...at, pull_number: number })).data);
}

const eventsSchema = z.array(z.object({ event: z.string(), created_at: z.string() }));

/** When the PR last stopped being a draft. Infinity while it is one, and where GitHub does not say. */
export async function readReadyTime({ octokit, at }: GitHub, { number, draft }: LivePull): Promise<number> {
  if (draft) return Infinity;
  const listed = octokit.paginate(octokit.issues.listEvents, { ...at, issue_number: number, per_page: 100 });
  const ready = eventsSchema
    .parse((await optional(listed)) ?? [])
    .findLast(({ event }) => event === 'ready_for_review');
  return ready ? Date.parse(ready.created_at) : Infinity;
}
