import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Server } from 'node:net';
import { writeFile } from 'atomically';
import { digest } from '../home/digest.js';
import { ifExists } from '../home/files.js';
import { endProcess, type Identity, isAlive } from '../home/identity.js';
import { announceSite } from '../home/live-page.js';
import { type Env, homeDir } from '../home/paths.js';
import { keepHidden, pinProgram } from './database.js';
import { isEncrypted, type Launch, readState, type State, saveState, serviceFile } from './files.js';
import { findHidingTools, gatewayProgram, type HidingTools, hiddenCommand, isOwnGateway, UI_SOCKET } from './hiding.js';
import { keepAlive, type Ledger } from './keep-alive.js';
import { ownKey } from './key.js';
import { editionOf } from './launch.js';
import { choosePorts, loopback, portsByName, takePort } from './ports.js';
import { clearPulses, endHangs } from './pulse.js';
import { serverCommand } from './server.js';
import { secretCodecPath, webServer } from './web.js';

/** Runs the service until `stop`, adopting whatever a dead supervisor left running. */
export async function supervise(launch: Launch, self: Identity, stop: AbortSignal): Promise<void> {
  const { env, external } = launch;
  const [key, queue, tools] = await Promise.all([
    ownKey(env),
    queueOf(env),
    external ? undefined : findHidingTools(env),
  ]);
  const encrypted = !(external ? await isOwnGateway(external.address) : tools);
  const kept = await takeOver(launch, tools, encrypted);

  const web = webServer(key, () => {
    if (external) return undefined;
    return tools ? { socketPath: UI_SOCKET } : { host: loopback, port: portsByName(state.ports).innerUi };
  });
  const placeOf = (ports: number[]): Pick<State, 'ports' | 'service'> => {
    const { grpc, ui } = portsByName(ports);
    const site = `http://${loopback}:${ui}`;
    const { address, namespace } = external ?? { address: `${loopback}:${grpc}`, namespace: 'default' };
    const codec = encrypted ? site + secretCodecPath(key) : undefined;
    return { ports, service: { address, namespace, ui: external ? undefined : site, queue, codec } };
  };
  const place = placeOf(await takeUiPort(web, kept));
  const state: State = { ...kept, ...place, supervisor: self, node: launch.node, embedded: !external };
  await saveState(env, state);
  await announceSite(homeDir(env), { site: `http://${loopback}:${portsByName(state.ports).ui}`, supervisor: self });
  const ledger: Ledger = { state, update: (change) => saveState(env, Object.assign(state, change)) };

  async function prepareWorker(): Promise<string[]> {
    await clearPulses(env);
    return [launch.node, launch.worker];
  }
  async function prepareServer(): Promise<string[]> {
    await pinProgram(env, launch.temporal);
    await keepHidden(env, tools !== undefined);
    const ports = portsByName(state.ports);
    const command = serverCommand(env, ports, encrypted);
    return tools ? hiddenCommand(launch, tools, ports, command) : command;
  }
  async function afterServerDeath(): Promise<void> {
    // First, since anyone may take a dead server's port. A new worker also attaches to its activities at once, where
    // the old one would sit out its back-off.
    await endProcess(state.worker);
    await ledger.update(placeOf(await choosePorts(state.ports, [portsByName(state.ports).ui])));
  }

  void endHangs(env, state);
  await Promise.all([
    keepAlive(ledger, { part: 'worker', env, stop, command: prepareWorker }),
    external || keepAlive(ledger, { part: 'server', env, stop, command: prepareServer, afterDeath: afterServerDeath }),
  ]);
}

type Kept = Pick<State, 'edition' | 'serverEdition' | 'ports' | 'server' | 'worker'>;

/** Ends what an earlier supervisor left running and this one would not have started, and gives the rest. */
async function takeOver(launch: Launch, tools: HidingTools | undefined, encrypted: boolean): Promise<Kept> {
  const { env, external } = launch;
  const [earlier, edition] = await Promise.all([readState(env), editionOf(launch)]);
  const serverEdition = digest(tools && (await readFile(gatewayProgram(launch), 'utf8')));
  const keepsServer = !external && earlier?.serverEdition === serverEdition && isAlive(earlier.server);
  const isSameWorker =
    earlier?.edition === edition && earlier.node === launch.node && isEncrypted(earlier.service) === encrypted;
  if (!isSameWorker || !(keepsServer || external)) await endProcess(earlier?.worker);
  if (!keepsServer) await endProcess(earlier?.server);
  const server = keepsServer ? earlier.server : undefined;
  const worker = isAlive(earlier?.worker) ? earlier.worker : undefined;
  return { edition, serverEdition, ports: earlier?.ports ?? [], server, worker };
}

/** Chooses the ports that no running server holds, and listens on the Web UI's. */
async function takeUiPort(web: Server, { ports: earlier, server }: Kept): Promise<number[]> {
  const held = server ? earlier.filter((port) => port !== portsByName(earlier).ui) : [];
  for (;;) {
    const ports = await choosePorts(earlier, held);
    if (await takePort(web, portsByName(ports).ui)) return ports;
  }
}

/** Random, so that two users of one namespace never take each other's work. */
async function queueOf(env: Env): Promise<string> {
  const file = serviceFile(env, 'id');
  const stored = (await ifExists(readFile(file, 'utf8'))) ?? '';
  const id = stored.trim() || randomBytes(6).toString('hex');
  if (id !== stored) await writeFile(file, id);
  return `nightshift-${id}`;
}
