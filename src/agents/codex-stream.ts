import { stat } from 'node:fs/promises';
import { z } from 'zod';
import type { Session } from '../domain/briefing.js';
import type { JobResult } from '../jobs/spec.js';
import type { Reading } from './adapter.js';
import { answerIn } from './answer.js';
import { resetTime } from './codex-reset.js';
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
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional(),
  }),
]);

export async function readCodex(
  { stdout, end }: Pick<JobResult, 'stdout' | 'end'>,
  loginRepair: string,
  timeZone?: string,
  resumed?: Session,
): Promise<Reading> {
  const reading: Reading = { denials: [] };
  let id: string | undefined;
  let message = '';
  let error: string | undefined;
  const before = resumed?.tokens ?? 0;
  let total = before;
  for await (const event of readEvents(stdout, codexEventSchema)) {
    if (event.type === 'thread.started') id = event.thread_id;
    else if (event.type === 'error') error = event.message;
    else if (event.type === 'turn.failed') error = event.error.message;
    else if (event.type === 'turn.completed') {
      [reading.finished, error] = [true, undefined];
      // A resumed thread reports its whole usage.
      if (event.usage) total = event.usage.input_tokens + event.usage.output_tokens;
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
    session: id ? { id, cost: 0, tokens: total } : undefined,
    spend: { tokens: id === resumed?.id && total >= before ? total - before : total },
  };
}
