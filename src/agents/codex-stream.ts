import { stat } from 'node:fs/promises';
import { z } from 'zod';
import type { Session } from '../domain/briefing.js';
import type { JobResult } from '../jobs/spec.js';
import type { Reading } from './adapter.js';
import { answerIn } from './answer.js';
import { resetTime } from './codex-reset.js';
import { type CodexUsage, codexSpend, codexUsageSchema, savedUsage } from './codex-spend.js';
import { readEvents } from './lines.js';
import { outageOf } from './repairs.js';

/** The turn's end, or a wait for the network that would have none. */
export const CODEX_LAST_LINE =
  '^\\{"type":"(turn\\.completed"|turn\\.failed"|error","message":"Reconnecting\\.\\.\\. waiting for network)';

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
  if (error) {
    reading.outage = outageOf(error, loginRepair);
    reading.failure = { cause: 'crashed', message: error };
    if (reading.outage?.cause === 'limit') {
      reading.outage.retryAt = resetTime(error, (await stat(stdout)).mtimeMs, timeZone);
    }
  }
  return {
    ...reading,
    answer: answerIn(message),
    forgotten: Boolean(resumed && !reading.outage && (error || (!id && end === 'exited'))),
    ...(id && codexSpend(id, usage ?? (await savedUsage(conversations, id)), resumed, billedModel)),
  };
}
