// Commands speak to Temporal through the worker, since loading its client would take most of a quick command's time.
import { once } from 'node:events';
import { realpathSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import * as z from 'zod/mini';
import { messageOf } from '../domain/refusal.js';
import { digest } from '../home/digest.js';
import { type Env, homeDir } from '../home/paths.js';
import { privateTemp } from '../home/private-temp.js';

const workflowId = z.string();
const callSchema = z.discriminatedUnion('is', [
  /** Does the server answer? */
  z.object({ is: z.literal('ping') }),
  /** Does this workflow run, and if a `nightId` is given, for that night? */
  z.object({ is: z.literal('runs'), workflowId, nightId: z.optional(z.string()) }),
  /** Ends this workflow, if it runs for that night. */
  z.object({ is: z.literal('terminate'), workflowId, nightId: z.string() }),
  /** No, if the workflow does not run. */
  z.object({ is: z.literal('signal'), workflowId, name: z.string(), args: z.array(z.unknown()) }),
  /** Starts a night whose profile and opening are saved. No, if another holds its lease. */
  z.object({
    is: z.literal('start'),
    night: z.object({ repoId: z.string(), nightId: z.string() }),
    requests: z.optional(z.array(z.object({ id: z.string(), request: z.unknown() }))),
  }),
]);
/** Each is safe to repeat, and is answered yes or no. */
export type Call = z.infer<typeof callSchema>;

const replySchema = z.union([z.boolean(), z.string()]);

/** The call did not reach a worker, or that died before it answered. */
export class DeskClosed extends Error {}

export const deskFile = (env: Env): string => join(privateTemp(), `desk-${digest(realpathSync(homeDir(env)))}`);

export async function openDesk(env: Env, answer: (call: Call) => Promise<boolean>): Promise<void> {
  const server = createServer({ allowHalfOpen: true }, async (socket) => {
    socket.on('error', () => {});
    const reply = await receive(socket, callSchema).then(answer).catch(messageOf);
    socket.end(JSON.stringify(reply));
  });
  rmSync(deskFile(env), { force: true });
  await once(server.listen(deskFile(env)), 'listening');
}

export async function askDesk(env: Env, call: Call, signal?: AbortSignal): Promise<boolean> {
  const socket = connect({ path: deskFile(env), signal }).end(JSON.stringify(call));
  const reply = await receive(socket, replySchema).catch((cause) => {
    throw new DeskClosed('The worker does not answer.', { cause });
  });
  if (typeof reply === 'string') throw new Error(reply);
  return reply;
}

const receive = async <T>(socket: Socket, schema: z.ZodMiniType<T>): Promise<T> =>
  schema.parse(await json(socket.iterator({ destroyOnReturn: false })));
