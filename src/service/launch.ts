import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { digest } from '../home/digest.js';
import type { Env } from '../home/paths.js';
import { type Launch, logFile, serviceFile } from './files.js';
import { ownKey } from './key.js';
import { startScript } from './start-script.js';

export function spawnSupervisor(launch: Launch): ChildProcess {
  const command: [string, string] = isRunnable(launch)
    ? [launch.node, launch.supervisor]
    : ['/bin/sh', startScript(launch.env)];
  const child = spawnDetached(launch.env, 'supervisor', command, 'ignore');
  child.unref();
  return child;
}

/** In a session of its own and writing straight to its log, the process outlives both the terminal and its parent. */
export function spawnDetached(
  env: Env,
  name: Parameters<typeof logFile>[1],
  [program, ...args]: [string, ...string[]],
  stdin: 'ignore' | 'pipe',
): ChildProcess {
  const log = openSync(logFile(env, name), 'a', 0o600);
  const child = spawn(program, args, { cwd: serviceFile(env), env, detached: true, stdio: [stdin, log, log] });
  closeSync(log);
  return child.on('error', (error) => console.error(`The ${name} could not start: ${error.message}`));
}

/** Differs whenever a running worker would not be the one asked for: another build, place, server or key. */
export async function editionOf({ supervisor, external, env }: Launch): Promise<string> {
  const build = await readFile(join(dirname(supervisor), 'build-id'), 'utf8');
  return digest(build, supervisor, external, await ownKey(env));
}

/** False once Nightshift or Node has been moved, or removed by an upgrade. */
export const isRunnable = ({ node, supervisor }: Launch): boolean => [node, supervisor].every(existsSync);
