import { z } from 'zod';
import type { Session } from '../domain/briefing.js';
import { readTail } from '../home/files.js';
import type { JobResult } from '../jobs/spec.js';
import type { Reading } from './adapter.js';
import { classify } from './api-error.js';
import { estimate } from './estimate.js';
import { readEvents } from './lines.js';
import { LOGIN_REPAIRS } from './repairs.js';

export const PI_LAST_LINE = '^\\{"type":"(agent_end"|agent_settled"|auto_retry_end","success":false)';

const count = z.number().catch(0);
const usageSchema = z.object({
  input: count,
  cacheRead: count,
  cacheWrite: count,
  output: count,
  totalTokens: z.number(),
  cost: z.object({ total: z.number() }),
});

const messageSchema = z.object({
  role: z.string(),
  model: z.string().catch(''),
  content: z.array(z.object({ text: z.string().optional() })).catch([]),
  usage: usageSchema.optional(),
  stopReason: z.string().optional(),
  errorMessage: z.string().optional(),
});

export const piEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('session'), id: z.string() }),
  z.object({ type: z.literal('message_end'), message: messageSchema }),
  z.object({ type: z.literal('tool_execution_start'), toolName: z.string(), args: z.unknown() }),
]);

/** pi exits 0 after a failed request, so its last message tells how the run went. */
export async function readPi(
  { stdout, stderr, exitCode }: Pick<JobResult, 'stdout' | 'stderr' | 'exitCode'>,
  resumed?: Session,
  unpriced: string[] = [],
): Promise<Reading> {
  let id: string | undefined;
  let last: z.infer<typeof messageSchema> | undefined;
  let [cost, estimated, tokens] = [0, 0, 0];
  for await (const event of readEvents(stdout, piEventSchema)) {
    if (event.type === 'session') id = event.id;
    if (event.type !== 'message_end' || event.message.role !== 'assistant') continue;
    last = event.message;
    cost += last.usage?.cost.total ?? 0;
    if (last.usage && unpriced.includes(last.model)) estimated += estimate(last.model, last.usage);
    tokens += last.usage?.totalTokens ?? 0;
  }
  const error = last?.stopReason === 'error' ? (last.errorMessage ?? 'The request failed.') : undefined;
  // With no key or no such model, pi stops before its first request.
  const early =
    !last && exitCode ? classify({ message: await readTail(stderr, 1000) }, LOGIN_REPAIRS.pi).outage : undefined;
  const { outage, failure } = error
    ? classify({ message: error }, LOGIN_REPAIRS.pi)
    : { outage: early?.repair ? early : undefined, failure: undefined };
  return {
    finished: last?.stopReason === 'stop',
    message: last?.content.map(({ text = '' }) => text).join('\n'),
    outage,
    failure,
    forgotten: Boolean(resumed && !outage && (error || (!id && exitCode !== undefined))),
    session: id && last ? { id, cost: (resumed?.cost ?? 0) + cost } : undefined,
    spend: { cost: cost + estimated || undefined, estimated: estimated || undefined, tokens },
  };
}
