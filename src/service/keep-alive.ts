import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '../domain/refusal.js';
import { endProcess, identify, isAlive, signal } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { logFile, type Part, type State } from './files.js';
import { spawnDetached } from './launch.js';
import { endOfLog, note } from './logs.js';

export interface Ledger {
  state: State;
  update(change: Partial<State>): Promise<void>;
}

interface Charge {
  part: Part;
  env: Env;
  stop: AbortSignal;
  command(): Promise<string[]>;
  afterDeath?(): Promise<void>;
}

const steadyMs = 10_000;
const crashesToReport = 3;
// Only an adopted process has to be looked at: a child's exit is announced.
const pollMs = 250;

/** Restarts one part whenever it dies, ever more slowly while it keeps crashing, and ends it on `stop`. */
export async function keepAlive(ledger: Ledger, charge: Charge): Promise<void> {
  const { part, env, stop } = charge;
  let crashes = 0;
  // One that died since it was adopted needs `afterDeath` as well.
  for (let isAdopted = ledger.state[part] !== undefined; !stop.aborted; isAdopted = false) {
    const began = Date.now();
    try {
      const child = isAdopted || isAlive(ledger.state[part]) ? undefined : await start(ledger, charge);
      await watch(ledger, charge, child);
      if (stop.aborted) break;
      note(`The ${part} died.`);
      await charge.afterDeath?.();
      const killed = !child || (await endingOf(child)) === 'SIGKILL';
      crashes = killed || Date.now() - began > steadyMs ? 0 : crashes + 1;
      if (crashes >= crashesToReport) {
        const log = logFile(env, part);
        throw new Refusal(`The ${part} keeps failing:\n${await endOfLog(log)}`, `See ${log}`);
      }
    } catch (error) {
      if (!(error instanceof Refusal) || crashes < crashesToReport) crashes++;
      const problem = { part, cause: messageOf(error), repair: error instanceof Refusal ? error.repair : undefined };
      note(problem.cause);
      // A full disk must not end the supervisor.
      await ledger.update({ problem }).catch(() => {});
    }
    if (crashes > 1) await sleep(Math.min(50 * 2 ** crashes, 30_000), undefined, { signal: stop }).catch(() => {});
  }
  await endProcess(ledger.state[part]);
}

/** The program waits until its pid is on disk, so a supervisor that is killed here leaves no unknown process. */
async function start(ledger: Ledger, { part, env, command }: Charge): Promise<ChildProcess> {
  const script = `read -r go && ${part === 'server' ? 'umask 077 && ' : ''}exec "$@" </dev/null`;
  const child = spawnDetached(env, part, ['/bin/sh', '-c', script, 'sh', ...(await command())], 'pipe');
  child.stdin?.on('error', () => {});
  try {
    await ledger.update({ [part]: child.pid === undefined ? undefined : identify(child.pid) });
    child.stdin?.write('go\n');
  } finally {
    child.stdin?.end();
  }
  note(`Started the ${part}, pid ${child.pid}.`);
  return child;
}

async function watch(ledger: Ledger, { part, stop }: Charge, child?: ChildProcess): Promise<void> {
  const identity = ledger.state[part];
  const began = Date.now();
  const exited = new AbortController();
  child?.once('exit', () => exited.abort());
  const wake = AbortSignal.any([stop, exited.signal]);
  while (isAlive(identity) && !stop.aborted) {
    if (ledger.state.problem?.part === part && Date.now() - began >= steadyMs)
      await ledger.update({ problem: undefined }).catch(() => {});
    await sleep(child ? steadyMs : pollMs, undefined, { signal: wake }).catch(() => {});
  }
  await endProcess(identity);
  // Its helpers, such as git, go with it and remove their locks. Jobs are in groups of their own.
  if (identity) signal(-identity.pid, 'SIGTERM');
}

const endingOf = (child: ChildProcess): Promise<NodeJS.Signals | null> =>
  new Promise((resolve) => {
    if (child.exitCode !== null || child.signalCode) resolve(child.signalCode);
    else child.once('exit', (_, name) => resolve(name));
  });
