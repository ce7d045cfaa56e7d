import { type ChildProcessWithoutNullStreams as Runner, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { packageFile } from '../home/paths.js';
import type { Launch } from './launch.js';

const LULL_MS = 250;
const IDLE_MS = 30_000;

// Node's own start is most of a launch, and launches come in bursts. So runners are started ahead, in the lulls.
const spares: Runner[] = [];
let wanted = 0;
let refill: NodeJS.Timeout | undefined;

/** For a process that launches many jobs: how many runners to keep ready while it does. */
export function keepSpares(count: number): void {
  wanted = count;
}

/** Starts a runner for a job that is sure to come soon. It leaves when this process does. */
export function addSpare(): void {
  const runner = spawnRunner().on('error', () => {});
  for (const handle of handlesOf(runner)) handle.unref();
  spares.push(runner);
}

/** Gives the job to a runner, and waits until that has claimed it or left. Resolves to what the runner complained of. */
export async function handToRunner(launch: Launch): Promise<string> {
  const runner = takeSpare() ?? spawnRunner();
  afterLull(LULL_MS, fill);
  let complaints = '';
  runner.stderr.on('data', (chunk) => {
    complaints += chunk;
  });
  runner.stdin.end(JSON.stringify(launch));
  await Promise.race([once(runner, 'close'), once(runner.stdout, 'data')]);
  runner.stdout.destroy();
  runner.stderr.destroy();
  runner.unref();
  return complaints;
}

function afterLull(ms: number, action: () => void): void {
  clearTimeout(refill);
  refill = setTimeout(action, ms).unref();
}

function fill(): void {
  if (spares.length < wanted) addSpare();
  if (spares.length < wanted) afterLull(50, fill);
  else afterLull(IDLE_MS, dismiss);
}

function dismiss(): void {
  for (const runner of spares.splice(0)) runner.stdin.end();
}

function takeSpare(): Runner | undefined {
  const runner = spares.shift();
  if (!runner) return undefined;
  if (!runner.pid || runner.exitCode !== null || runner.signalCode !== null) return takeSpare();
  for (const handle of handlesOf(runner)) handle.ref();
  return runner;
}

function spawnRunner(): Runner {
  const runner = spawn(process.execPath, [packageFile('dist', 'runner.js')], { cwd: '/', env: {}, detached: true });
  runner.stdin.on('error', () => {});
  return runner;
}

const handlesOf = (runner: Runner) => [runner, ...(runner.stdio.slice(0, 3) as Socket[])];
