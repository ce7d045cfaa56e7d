import { stat } from 'node:fs/promises';
import { DateTime } from 'luxon';
import { z } from 'zod';
import type { Session } from '../domain/briefing.js';
import type { JobResult } from '../jobs/spec.js';
import type { Reading } from './adapter.js';
import { type ApiError, classify } from './api-error.js';
import { conversationsIn } from './conversations.js';
import { estimate } from './estimate.js';
import { readEvents } from './lines.js';

/** The turn's end, or a wait for the network that would have none. */
export const CODEX_LAST_LINE =
  '^\\{"type":"(turn\\.completed"|turn\\.failed"|error","message":"Reconnecting\\.\\.\\. waiting for network)';

const codexUsageSchema = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number().catch(0),
  output_tokens: z.number(),
});
export type CodexUsage = z.infer<typeof codexUsageSchema>;

const itemSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  command: z.string().optional(),
  aggregated_output: z.string().optional(),
  status: z.string().optional(),
  changes: z.array(z.object({ path: z.string(), kind: z.string() })).optional(),
});

export const codexEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.literal('turn.started') }),
  z.object({ type: z.literal(['item.started', 'item.updated', 'item.completed']), item: itemSchema }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('turn.completed'), usage: codexUsageSchema.optional() }),
]);

interface Context {
  loginRepair: string;
  timeZone?: string;
  /** Set when the run is paid for by the token. Empty for Codex's own default. */
  billedModel?: string;
  conversations: string;
  session?: Session;
}

export async function readCodex(
  { stdout, end }: Pick<JobResult, 'stdout' | 'end'>,
  { loginRepair, timeZone, billedModel, conversations, session: resumed }: Context,
): Promise<Reading> {
  const reading: Reading = { denials: [] };
  let id: string | undefined;
  let message = '';
  let error: string | undefined;
  let usage: CodexUsage | undefined;
  for await (const event of readEvents(stdout, codexEventSchema)) {
    if (event.type === 'thread.started') id = event.thread_id;
    else if (event.type === 'error') error = event.message;
    else if (event.type === 'turn.failed') error = event.error.message;
    else if (event.type === 'turn.completed') {
      [reading.finished, error, usage] = [true, undefined, event.usage];
    } else if (event.type !== 'turn.started') {
      const { type, text = '', status, command } = event.item;
      if (type !== 'error') error = undefined;
      if (type === 'agent_message') message = text;
      if (status === 'declined') reading.denials?.push({ call: command ?? type });
    }
  }
  const saved = id && !usage ? await readSaved(conversations, id) : {};
  if (error) {
    Object.assign(reading, classify(apiErrorOf(error, saved.error), loginRepair));
    if (reading.outage?.cause === 'limit') {
      reading.outage.retryAt = resetTime(error, (await stat(stdout)).mtimeMs, timeZone);
    }
  }
  return {
    ...reading,
    message,
    forgotten: Boolean(resumed && !reading.outage && (error || (!id && end === 'exited'))),
    ...(id && codexSpend(id, usage ?? saved.usage, resumed, billedModel)),
  };
}

const RESET = /try again at (?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?, (\d{4}),? )?(\d\d?:\d\d)\s?([AP]M)/i;

/** Codex prints a reset as `11:57 PM` or `Jan 3rd, 2027 7:30 AM`, in the job's time zone and with no seconds. */
export function resetTime(message: string, printedAt: number, timeZone?: string): string | undefined {
  const [, month, day, year, time, half] = message.match(RESET) ?? [];
  const options = { zone: timeZone?.replace(/^:/, '') || undefined, locale: 'en-US' };
  const now = DateTime.fromMillis(printedAt, options);
  const on = (date: string): DateTime => {
    const moment = DateTime.fromFormat(`${date} ${time} ${half}`, 'MMM d yyyy h:mm a', options);
    // Where the clocks show that time twice, the later is never too early.
    return moment.isValid ? (DateTime.max(...moment.getPossibleOffsets()) ?? moment) : moment;
  };
  const today = on(month ? `${month} ${day} ${year}` : now.toFormat('MMM d yyyy'));
  const reset = month || today.plus({ minutes: 1 }) > now ? today : on(now.plus({ days: 1 }).toFormat('MMM d yyyy'));
  return (reset > now ? reset : reset.plus({ minutes: 1 })).toUTC().toISO() ?? undefined;
}

/** A code, or one with a status: `{"http_connection_failed": {"http_status_code": 502}}`. */
const savedErrorSchema = z.object({
  message: z.string(),
  codex_error_info: z.union([z.string(), z.record(z.string(), z.object({ http_status_code: z.number().nullish() }))]),
});
type SavedError = z.infer<typeof savedErrorSchema>;

const savedSchema = z.object({
  payload: z.discriminatedUnion('type', [
    // A thread's usage from its start. `input_tokens` includes the cached ones.
    z.object({ type: z.literal('token_count'), info: z.object({ total_token_usage: codexUsageSchema }) }),
    z.object({ type: z.literal('task_complete'), error: savedErrorSchema }),
  ]),
});

/** What Codex saves with the conversation and does not print: an unfinished turn's usage, and its error's code. */
async function readSaved(conversations: string, thread: string): Promise<{ usage?: CodexUsage; error?: SavedError }> {
  const conversation = (await conversationsIn(conversations, 'codex')).find(({ id }) => id === thread);
  if (!conversation) return {};
  let usage: CodexUsage | undefined;
  let error: SavedError | undefined;
  for await (const { payload } of readEvents(conversation.file, savedSchema)) {
    if (payload.type === 'token_count') usage = payload.info.total_token_usage;
    else error = payload.error;
  }
  return { usage, error };
}

function apiErrorOf(message: string, saved: SavedError | undefined): ApiError {
  // Another message is an earlier turn's.
  const info = saved?.message === message ? saved.codex_error_info : 'other';
  if (typeof info !== 'string') return { message, status: Object.values(info)[0]?.http_status_code };
  // Of a 400, and no other status, Codex prints the bare body.
  return { message, codes: [info], status: info === 'bad_request' || message.startsWith('{') ? 400 : undefined };
}

/** What a run added to its thread. Codex reports no dollars, so those of a `billedModel` are estimated. */
function codexSpend(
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
