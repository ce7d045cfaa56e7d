import { type ChildProcess, spawn } from 'node:child_process';
import { appendFileSync, closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import type { Denial } from '../../domain/briefing.js';
import { jobFiles, tempFiles } from '../folder.js';
import type { Command, Launch } from '../launch.js';
import type { Outcome } from '../stored.js';
import { kill, sweep } from '../sweep.js';
import { watchBounds } from './bounds.js';
import { watchDisks } from './disk-use.js';
import { confineOnLinux } from './linux.js';
import { captureOutput, type Output } from './output.js';
import { withJavaProxy, withTrust } from './trust.js';
import { asFirstToGo } from './usage-linux.js';
import { watchLimits } from './watch.js';

// Descriptor 3 closes when the runner dies, however it dies.
const WATCHDOG = `( (trap '' HUP INT TERM; read _ <&3; /usr/bin/env -i "$1" "$2" "$3"; kill -9 0) >/dev/null 2>&1 & )
shift 3; exec "$@" 3<&-`;
// macOS caps a user's processes at a few thousand. A job that reached the cap would leave none to count and end it.
const SPARE_PROCESSES = process.platform === 'darwin' ? 'ulimit -u $(($(ulimit -u) * 9 / 10))\n' : '';

/** Runs the job to its end, and resolves once none of its processes is left. */
export async function supervise(launch: Launch, ending: AbortSignal): Promise<Outcome> {
  const denials: Denial[] = [];
  writeInputs(launch);
  const command = await confine(withTrust(launch), denials);
  const output = captureOutput(launch);
  const disks = watchDisks(launch.bounds.folders);
  const child = start(launch, { ...command, env: launch.sandbox ? withJavaProxy(command.env) : command.env }, output);
  const limits = watchLimits(launch, output);
  const bounds = watchBounds(launch, child.pid, output, disks);
  const exited = exitOf(child, launch);
  const ended = await Promise.race([
    exited.then((exitCode) => ({ end: 'exited' as const, exitCode })),
    limits.reached.then((end) => ({ end })),
    bounds.passed.then(() => ({ end: 'exceeded' as const })),
    aborted(ending).then(() => ({ end: 'killed' as const })),
  ]);
  const ms = limits.stop();

  // Inside a process namespace the kernel ends the rest, and the group's id is free for reuse once bwrap has exited.
  const contained = launch.sandbox?.tools !== undefined;
  if (child.pid && !(contained && ended.end === 'exited')) kill(-child.pid);
  if (!contained || !(await output.closedWithin(100))) sweep(launch.temp);
  await Promise.all([exited, output.closedWithin(2000)]);
  if (ended.end === 'killed') return { ...ended, ms, denials };
  output.flush();
  const excess = await bounds.settle();
  return { ...(excess ? { end: 'exceeded', excess } : ended), ms, cpuMs: bounds.cpuMs(), denials };
}

function writeInputs({ folder, temp, stdin = '', files = {} }: Launch): void {
  const paths = tempFiles(temp);
  for (const path of [paths.files, paths.tmp, paths.cache, paths.bridges]) mkdirSync(path);
  writeFileSync(jobFiles(folder).stdin, stdin);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(paths.files, name)), { recursive: true });
    writeFileSync(join(paths.files, name), text);
  }
}

async function confine(launch: Launch, denials: Denial[]): Promise<Command> {
  const { sandbox, temp } = launch;
  if (sandbox?.tools) return confineOnLinux(launch, sandbox, sandbox.tools, denials);
  const { argv, env } = sandbox ? await (await import('./macos.js')).confineOnMac(launch, sandbox, denials) : launch;
  return {
    argv: ['/bin/sh', '-c', SPARE_PROCESSES + WATCHDOG, 'job', process.execPath, process.argv[1] ?? '', temp, ...argv],
    env,
  };
}

function start({ cwd, folder, sandbox }: Launch, { argv: [program = '', ...args], env }: Command, output: Output) {
  const stdio = [openSync(jobFiles(folder).stdin, 'r'), ...output.descriptors];
  const begin = () =>
    spawn(program, args, { cwd, env, detached: true, stdio: sandbox?.tools ? stdio : [...stdio, 'pipe'] });
  const child = process.platform === 'linux' ? asFirstToGo(begin) : begin();
  for (const descriptor of new Set(stdio)) closeSync(descriptor);
  return child;
}

function exitOf(child: ChildProcess, { folder, cwd, mergeOutput }: Launch): Promise<number> {
  return new Promise((resolve) => {
    child.on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
    child.on('error', ({ message }) => {
      appendFileSync(jobFiles(folder)[mergeOutput ? 'stdout' : 'stderr'], `Could not start in ${cwd}: ${message}\n`);
      resolve(127);
    });
  });
}

const aborted = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener('abort', resolve)));
