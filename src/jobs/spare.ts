import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { packageFile } from '../home/paths.js';
import type { Launch } from './launch.js';

const IDLE_MS = 30_000;

// Node's own start is most of a launch, so the next job's runner starts ahead. It leaves when its input closes.
let spare: { runner: ChildProcessWithoutNullStreams; expiry: NodeJS.Timeout } | undefined;

/** Gives the job to a runner, and waits until that has claimed it or left. Resolves to what the runner complained of. */
export async function handToRunner(launch: Launch): Promise<string> {
  const runner = takeSpare() ?? spawnRunner();
  let complaints = '';
  runner.stderr.on('data', (chunk) => {
    complaints += chunk;
  });
  runner.stdin.end(JSON.stringify(launch));
  await Promise.race([once(runner, 'close'), once(runner.stdout, 'data')]);
  runner.stdout.destroy();
  runner.stderr.destroy();
  runner.unref();
  spare ??= keepSpare();
  return complaints;
}

function takeSpare(): ChildProcessWithoutNullStreams | undefined {
  if (!spare) return undefined;
  const { runner, expiry } = spare;
  spare = undefined;
  clearTimeout(expiry);
  for (const handle of handlesOf(runner)) handle.ref();
  return runner.pid && runner.exitCode === null && runner.signalCode === null ? runner : undefined;
}

function keepSpare(): typeof spare {
  const runner = spawnRunner().on('error', () => {});
  for (const handle of handlesOf(runner)) handle.unref();
  return { runner, expiry: setTimeout(() => takeSpare()?.stdin.end(), IDLE_MS).unref() };
}

function spawnRunner(): ChildProcessWithoutNullStreams {
  const runner = spawn(process.execPath, [packageFile('dist', 'runner.js')], { cwd: '/', env: {}, detached: true });
  runner.stdin.on('error', () => {});
  return runner;
}

const handlesOf = (runner: ChildProcessWithoutNullStreams) => [runner, ...(runner.stdio.slice(0, 3) as Socket[])];
