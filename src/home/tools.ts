import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { type Env, userHome } from './paths.js';

export type Tool = 'temporal' | 'bwrap' | 'socat';
/** On Linux they confine jobs, and hide the embedded server. */
export const SANDBOX_TOOLS = ['bwrap', 'socat'] as const;
export type Progress = (line: string) => void;

/** Looks in the setting, on PATH and in our cache, in that order. */
export async function findTool(name: Tool, env: Env): Promise<string | undefined> {
  const setting = name === 'temporal' && env.NIGHTSHIFT_TEMPORAL_BIN;
  if (!setting) return findProgram(name, { PATH: [env.PATH, join(toolsDir(env), 'bin')].join(delimiter) });
  if (isProgram(setting)) return resolve(setting);
  throw new Refusal(
    `NIGHTSHIFT_TEMPORAL_BIN is ${JSON.stringify(setting)}, which is not an executable file.`,
    'Set it to the path of the temporal program, or unset it.',
  );
}

export async function missingTools(names: readonly Tool[], env: Env): Promise<Tool[]> {
  const found = await Promise.all(names.map((name) => findTool(name, env)));
  return names.filter((_, index) => !found[index]);
}

export async function findProgram(name: string, { PATH = '' }: Env): Promise<string | undefined> {
  // A relative entry would run a file out of whichever repository we are in.
  return PATH.split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(isProgram);
}

/** A stored environment, with this Node's folder in the place of one that an upgrade has taken off its PATH. */
export function withLiveNode(env: Record<string, string>): Record<string, string> {
  const wasNodes = (folder: string): boolean =>
    /\/(node(js|-versions|@\d+)?\/v?\d+\.\d|fnm_multishells\/)/.test(folder) && !existsSync(folder);
  const folders = env.PATH?.split(delimiter).map((folder) => (wasNodes(folder) ? dirname(process.execPath) : folder));
  return folders ? { ...env, PATH: folders.join(delimiter) } : env;
}

/** Shared by every NIGHTSHIFT_HOME. Its `bin` holds a link to each tool that was installed whole. */
export const toolsDir = (env: Env): string =>
  resolve(env.XDG_CACHE_HOME || join(userHome(env), '.cache'), 'nightshift', 'tools');

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
