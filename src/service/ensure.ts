import type { ChildProcess } from 'node:child_process';
import { mkdir, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../domain/refusal.js';
import { endProcess, isAlive, isSame } from '../home/identity.js';
import { ensureTools } from '../home/install-tools.js';
import type { Env } from '../home/paths.js';
import { type Progress, SANDBOX_TOOLS } from '../home/tools.js';
import { liveSupervisor } from './claim.js';
import {
  isEncrypted,
  type Launch,
  logFile,
  readLaunch,
  readState,
  type Service,
  type State,
  saveLaunch,
  serviceFile,
  stoppedFile,
} from './files.js';
import { findHidingTools } from './hiding.js';
import { editionOf, isRunnable, spawnSupervisor } from './launch.js';
import { endOfLog } from './logs.js';
import { type Programs, planLaunch } from './plan-launch.js';
import { lastPulse } from './pulse.js';

const START_MS = 90_000;
const FRESH_PULSE_MS = 5000;

/** Starts, revives or replaces this home's service as needed, and returns once its worker has reached the server. */
export async function ensureService(env: Env, progress?: Progress, programs?: Partial<Programs>): Promise<Service> {
  const launch = await planLaunch(env, progress, programs);
  const edition = await editionOf(launch);
  if (launch.external) await (await import('./connect.js')).checkExternal(launch.external);
  await mkdir(serviceFile(env), { recursive: true, mode: 0o700 });
  if (!launch.external && !(await liveSupervisor(env))) await installHidingTools(env, progress);
  // What failed before this command may have been repaired since, so it gets a fresh try.
  const before = await readState(env);
  const last = await readLaunch(env);
  const isMendable = before?.problem || (last && !isRunnable(last)) || (before && (await couldNowHide(before, env)));
  const failed = isMendable ? before?.supervisor : undefined;

  let spawned: ChildProcess | undefined;
  for (const deadline = Date.now() + START_MS; Date.now() < deadline && !spawned?.exitCode; await sleep(20)) {
    const [supervisor, state] = await Promise.all([liveSupervisor(env), readState(env)]);
    if (state) refuseOtherServer(state, launch);
    const current = isSame(supervisor, state?.supervisor) ? state : undefined;
    if (current && current.edition === edition && !isSame(supervisor, failed)) {
      if (current.problem) throw new Refusal(current.problem.cause, current.problem.repair);
      if (await isReady(current, env)) return current.service;
    } else if (current || !(supervisor || isRunning(spawned))) {
      if (!spawned) progress?.(current ? 'Replacing the service…' : 'Starting the service…');
      await Promise.all([saveLaunch(env, launch), rm(stoppedFile(env), { force: true })]);
      // Killed outright, it leaves the server running for its successor.
      await endProcess(supervisor);
      spawned = spawnSupervisor(launch);
    }
  }
  const log = logFile(env, 'supervisor');
  throw new Refusal(`The service did not start:\n${await endOfLog(log)}`, `See the logs in ${serviceFile(env)}`);
}

/** The sandbox's programs may have been installed or allowed since the server started without them. */
const couldNowHide = async ({ embedded, service }: State, env: Env): Promise<boolean> =>
  embedded && isEncrypted(service) && (await findHidingTools(env)) !== undefined;

/** Without them the service still runs, with encrypted payloads. */
async function installHidingTools(env: Env, progress?: Progress): Promise<void> {
  if (process.platform !== 'linux') return;
  await ensureTools(SANDBOX_TOOLS, env, progress).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  if (!(await findHidingTools(env)))
    progress?.("Without a working bwrap and socat, the service's ports cannot be hidden from other accounts.");
}

const isRunning = (child?: ChildProcess): boolean => child?.exitCode === null && child.signalCode === null;

const isReady = async ({ embedded, server, worker }: State, env: Env): Promise<boolean> =>
  isAlive(worker) &&
  (!embedded || isAlive(server)) &&
  Date.now() - ((await lastPulse(env, 'server')) ?? 0) < FRESH_PULSE_MS;

/** Moving the worker to another server would strand the nights that run on this one. */
function refuseOtherServer({ embedded, service, supervisor, server, worker }: State, { external }: Launch): void {
  const name = (place?: Pick<Service, 'address' | 'namespace'>): string =>
    place ? `the Temporal server at ${place.address} (namespace ${place.namespace})` : 'its embedded Temporal server';
  const [used, asked] = [name(embedded ? undefined : service), name(external)];
  if (used === asked || ![supervisor, server, worker].some(isAlive)) return;
  throw new Refusal(
    `The service is running on ${used}, but this shell's TEMPORAL_* settings ask for ${asked}.`,
    'Use the same settings or another NIGHTSHIFT_HOME, or first run: nightshift service stop',
  );
}
