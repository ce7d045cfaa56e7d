import { openNights } from '../home/open-nights.js';
import type { NightPlace } from '../home/paths.js';
import type { JobSpec } from './spec.js';

/** What a job may do with a path and all below it, unless a deeper rule says otherwise. Paths are real. */
export type Rule =
  | { path: string; mode: 'hide' | 'scratch' | 'read' | 'write' | 'lock' }
  /** `replace` shows another file in its place, and `swap` another folder, which is writable. */
  | { path: string; mode: 'link' | 'replace' | 'swap'; target: string };

export interface Network {
  allow: string[];
  deny: string[];
  /** Loopback ports of the machine that the job reaches as plain TCP. */
  ports: number[];
  /** The user's own proxy, which allowed connections go through. */
  parent: { http?: string; https?: string; noProxy?: string };
}

export interface Confinement {
  /** Shallowest first. */
  rules: Rule[];
  network: Network;
  listen: boolean;
  /** Absent on macOS. */
  tools?: { bwrap: string; socat: string };
}

/** All that a runner needs. It holds secrets, so it travels on the runner's stdin and is never stored. */
export interface Launch extends Omit<JobSpec, 'access' | 'caches' | 'slot' | 'readOnly'> {
  folder: string;
  temp: string;
  env: Record<string, string>;
  sandbox?: Confinement;
}

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);

/** The deepest rule that covers a path. */
export const modeAt = (rules: Rule[], path: string): Rule['mode'] =>
  rules.findLast((rule) => isWithin(path, rule.path))?.mode ?? 'read';

export interface Command {
  argv: string[];
  env: Record<string, string>;
}

/** For a command that runs jobs outside any night, such as `doctor`: the repository's open nights. None for a night. */
export async function hostsOf({ home, repoId, nightId }: NightPlace): Promise<NightPlace[]> {
  const open = (await openNights(home)).filter((night) => night.repoId === repoId);
  return open.some((night) => night.nightId === nightId) ? [] : open;
}
