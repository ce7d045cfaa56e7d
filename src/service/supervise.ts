import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { writeFile } from 'atomically';
import { ifExists } from '../home/files.js';
import { endProcess, type Identity, isAlive } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { pinProgram } from './database.js';
import { type Launch, readState, type State, saveState, serviceFile } from './files.js';
import { keepAlive, type Ledger } from './keep-alive.js';
import { editionOf } from './launch.js';
import { clearPulses, endHangs } from './pulse.js';
import { choosePorts, loopback, serverCommand } from './server.js';

/** Runs the service until `stop`, adopting whatever a dead supervisor left running. */
export async function supervise(launch: Launch, self: Identity, stop: AbortSignal): Promise<void> {
  const { env, external } = launch;
  const ledger = await takeOver(launch, self);
  const { state } = ledger;

  async function prepareWorker(): Promise<string[]> {
    await clearPulses(env);
    return [launch.node, launch.worker];
  }
  async function prepareServer(): Promise<string[]> {
    await pinProgram(env, launch.temporal);
    return serverCommand(env, state.ports);
  }
  async function afterServerDeath(): Promise<void> {
    const ports = await choosePorts(state.ports);
    await ledger.update({ ports, service: { ...state.service, ...addresses(ports) } });
    // A new worker attaches to its activities at once, where the old one would sit out its back-off.
    await endProcess(state.worker);
  }

  void endHangs(env, state);
  await Promise.all([
    keepAlive(ledger, { part: 'worker', env, stop, command: prepareWorker }),
    external || keepAlive(ledger, { part: 'server', env, stop, command: prepareServer, afterDeath: afterServerDeath }),
  ]);
}

async function takeOver(launch: Launch, supervisor: Identity): Promise<Ledger> {
  const { env, external } = launch;
  const [earlier, edition, queue] = await Promise.all([readState(env), editionOf(launch), queueOf(env)]);
  if (external) await endProcess(earlier?.server);
  const server = isAlive(earlier?.server) ? earlier.server : undefined;
  if (earlier?.edition !== edition || earlier.node !== launch.node || !(server || external))
    await endProcess(earlier?.worker);

  const ports = server || external ? (earlier?.ports ?? []) : await choosePorts(earlier?.ports ?? []);
  const place = external ? { address: external.address, namespace: external.namespace } : addresses(ports);
  const service = { namespace: 'default', ...place, queue };
  const state: State = {
    supervisor,
    edition,
    node: launch.node,
    embedded: !external,
    service,
    ports,
    server,
    worker: earlier?.worker,
  };
  await saveState(env, state);
  return { state, update: (change) => saveState(env, Object.assign(state, change)) };
}

const addresses = ([grpc, ui]: number[]): { address: string; ui: string } => ({
  address: `${loopback}:${grpc}`,
  ui: `http://${loopback}:${ui}`,
});

/** Random, so that two users of one namespace never take each other's work. */
async function queueOf(env: Env): Promise<string> {
  const file = serviceFile(env, 'id');
  const stored = (await ifExists(readFile(file, 'utf8'))) ?? '';
  const id = stored.trim() || randomBytes(6).toString('hex');
  if (id !== stored) await writeFile(file, id);
  return `nightshift-${id}`;
}
