import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { type Replies, STILL_ASKING_MS } from '../domain/questions.js';
import type { NightRecord } from '../domain/record.js';
import { type NightRequest, openProfile } from '../home/open.js';
import { sendMessage } from '../night/temporal.js';
import { createRedactor } from '../secrets/redact.js';
import { withTemporal } from './temporal.js';

/** Holds a night's tasks back while `ask` fills in the user's replies, and hands those over at each `save` and at the end. */
export async function answerQuestions(
  request: NightRequest,
  { id: nightId, temporal: { workflowId } }: NightRecord,
  ask: (replies: Replies, save: () => Promise<unknown>) => Promise<void>,
): Promise<Replies> {
  const redactor = createRedactor(await openProfile(request));
  const replies: Replies = { answers: [], accepted: [] };
  const send = (client: Client, final: boolean): Promise<boolean> =>
    sendMessage(client, workflowId, { nightId, message: { type: 'answers', ...redactor.deep(replies), final } });
  await withTemporal(request.env, async ({ client }) => {
    const asking = ask(replies, () => send(client, false)).then(() => true);
    while (!(await Promise.race([asking, sleep(STILL_ASKING_MS, false, { ref: false })]))) await send(client, false);
    await send(client, true);
  });
  return replies;
}
