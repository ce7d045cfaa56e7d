import { type ChildProcessWithoutNullStreams as Runner, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { packageFile } from '../home/paths.js';
import type { Launch } from './launch.js';

/** Four tasks, each with a review and a check. */
const SPARES = 8;
const LULL_MS = 250;
const IDLE_MS = 30_000;

// Node's own start is most of a launch, and launches come in bursts. So runners are started ahead, in the lulls.
const spares: Runner[] = [];
let wanted = 0;
let refill: NodeJS.Timeout | undefined;

/** For a process that launches many jobs, and has runners ready for as long as it does. */
export function keepSpares(): void {
  wanted = SPARES;
}

/** For jobs that are about to come. A runner that gets none leaves after a while, or when this process does. */
export function expectJobs(count: number): void {
  while (spares.length < count) addSpare();
  afterLull(IDLE_MS, dismiss);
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

function addSpare(): void {
  const runner = spawnRunner().on('error', () => {});
  for (const handle of handlesOf(runner)) handle.unref();
  spares.push(runner);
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
