import { z } from 'zod';
import type { Session } from '../domain/briefing.js';
import type { Reading } from './adapter.js';
import { conversationsIn } from './conversations.js';
import { estimate } from './estimate.js';
import { readEvents } from './lines.js';

/** A thread's usage from its start. `input_tokens` includes the cached ones. */
export const codexUsageSchema = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number().catch(0),
  output_tokens: z.number(),
});
export type CodexUsage = z.infer<typeof codexUsageSchema>;

const countSchema = z.object({
  payload: z.object({ type: z.literal('token_count'), info: z.object({ total_token_usage: codexUsageSchema }) }),
});

/** Codex prints its usage only when a turn completes, but saves it with the conversation after each model call. */
export async function savedUsage(conversations: string, thread: string): Promise<CodexUsage | undefined> {
  const saved = (await conversationsIn(conversations, 'codex')).find(({ id }) => id === thread);
  let usage: CodexUsage | undefined;
  if (saved)
    for await (const { payload } of readEvents(saved.file, countSchema)) usage = payload.info.total_token_usage;
  return usage;
}

/** What a run added to its thread. Codex reports no dollars, so those of a `billedModel` are estimated. */
export function codexSpend(
  id: string,
  usage: CodexUsage | undefined,
  resumed: Session | undefined,
  billedModel: string | undefined,
): Pick<Reading, 'session' | 'spend'> {
  const earlier = resumed?.id === id ? { tokens: resumed.tokens ?? 0, cost: resumed.cost } : { tokens: 0, cost: 0 };
  if (!usage) return { session: { id, ...earlier }, spend: { tokens: 0 } };
  const { input_tokens: input, cached_input_tokens: cacheRead, output_tokens: output } = usage;
  const tokens = input + output;
  const before = tokens >= earlier.tokens ? earlier : { tokens: 0, cost: 0 };
  if (billedModel === undefined) return { session: { id, cost: 0, tokens }, spend: { tokens: tokens - before.tokens } };
  const total = estimate(billedModel, { input: input - cacheRead, cacheRead, cacheWrite: 0, output });
  const cost = Math.max(0, total - before.cost);
  return { session: { id, cost: total, tokens }, spend: { cost, estimated: cost, tokens: tokens - before.tokens } };
}
