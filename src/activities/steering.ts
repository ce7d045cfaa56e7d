import { isDeepStrictEqual } from 'node:util';
import type { Client } from '@temporalio/client';
import { arrayFromPayloads, defaultPayloadConverter, type Payload } from '@temporalio/common';
import { z } from 'zod';
import { fromAnyone, isKeyless, UNREADABLE } from '../domain/keyless.js';
import { type Request, requestSchema } from '../domain/request.js';
import type { Night } from '../night/night.js';
import { noInput, skipInput, stopInput } from '../workflows/messages.js';

/** What the user has asked of a night, and still holds. */
export interface Steering {
  paused: boolean;
  stop?: { now: boolean; by: string };
  skips: (string | number)[];
  requests: { id: string; request: Request }[];
}

const inputSchema = z.object({
  upgradedFrom: z.string().optional(),
  state: z
    .object({
      paused: z.boolean(),
      stopped: z.boolean().optional(),
      stopNow: z.string().optional(),
    })
    .optional(),
  requests: z.array(z.unknown()).optional(),
});

/** Format version 1 sent a request as a signal, or in the input of the night that it reopened. */
const signalledSchema = z.object({ id: z.string(), request: requestSchema });

const KEYLESS_REQUEST = {
  type: 'note',
  text: 'Requests from before payloads were encrypted are not carried over. If one of yours is missing, send it again',
} as const;

/** Reads that from the history of a run that an upgrade has ended, which may have got to none of it. */
export async function readSteering(night: Night, client: Client, runId: string): Promise<Steering> {
  const { record } = night.store;
  const { payloadCodecs } = client.options.loadedDataConverter;
  const { workflowId } = record.temporal;
  // A request that lacks the key comes out as `Keyless`, and so is none.
  const firstOf = async (input?: { payloads?: Payload[] | null } | null): Promise<unknown> => {
    let payloads = input?.payloads?.slice(0, 1) ?? [];
    const context = { type: 'workflow', namespace: client.options.namespace, workflowId } as const;
    for (const codec of payloadCodecs) payloads = await codec.decode(payloads, context);
    return arrayFromPayloads(defaultPayloadConverter, payloads)[0];
  };
  const events = (await client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  const input = inputSchema.parse(await firstOf(events[0]?.workflowExecutionStartedEventAttributes?.input));
  const { state, upgradedFrom } = input;
  // An input from before this key gives no state, but the record knows of a pause.
  const steering: Steering =
    upgradedFrom && !state
      ? await readSteering(night, client, upgradedFrom)
      : { paused: state?.paused ?? record.pausedByUser ?? false, skips: [], requests: [] };
  const stop = (now: boolean, by = now ? 'stop --now' : 'stop'): void => {
    if (!steering.stop?.now) steering.stop = { now, by };
  };
  const ask = (asked: unknown): void => {
    const { data } = signalledSchema.safeParse(asked);
    // The night got as far as this, so it has seen to each skip before it. The request may have undone one.
    if (data && night.store.has(data.id)) steering.skips = [];
    else if (data) steering.requests.push(data);
  };
  if (state?.stopped) stop(state.stopNow !== undefined, state.stopNow);
  for (const asked of input.requests ?? []) ask(asked);

  for (const event of events) {
    const update = event.workflowExecutionUpdateAcceptedEventAttributes?.acceptedRequest;
    if (update) ask({ id: `request:${update.meta?.updateId}`, request: await firstOf(update.input?.args) });
    const answered = event.workflowExecutionUpdateCompletedEventAttributes?.meta?.updateId;
    if (answered) steering.requests = steering.requests.filter(({ id }) => id !== `request:${answered}`);
    if (event.workflowExecutionCancelRequestedEventAttributes) stop(true, 'a cancellation in Temporal');
    const { signalName: name, input: payloads } = event.workflowExecutionSignaledEventAttributes ?? {};
    const sent = await firstOf(payloads);
    if (name === 'request') ask(sent);
    if (name === 'request' && isKeyless(sent)) await night.store.add(`upgrade:${runId}:keyless`, KEYLESS_REQUEST);
    const value = fromAnyone(sent);
    if ((name === 'pause' || name === 'resume') && noInput.safeParse(value).success) steering.paused = name === 'pause';
    if (name === 'stop' && stopInput.safeParse(value).success) stop(stopInput.parse(value));
    // It came with an earlier key.
    if (name === 'stop' && isDeepStrictEqual(value, UNREADABLE)) stop(false);
    if (name === 'skip' && skipInput.safeParse(value).success) steering.skips.push(skipInput.parse(value));
  }
  const hasEnded = (name: string | number): boolean =>
    record.tasks.some(
      ({ number, slug, status }) =>
        [String(number), slug].includes(String(name)) && status !== 'todo' && status !== 'running',
    );
  return {
    ...steering,
    skips: steering.skips.filter((name) => !hasEnded(name)),
  };
}
