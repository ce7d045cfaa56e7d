import { dirname } from 'node:path';
import { openNights } from '../home/open-nights.js';
import type { NightPlace } from '../home/paths.js';
import type { JobSpec } from './spec.js';

/** What a job may do with a path and all below it, unless a deeper rule says otherwise. Paths are real. */
export type Rule =
  /** `empty` hides what a folder holds, and leaves the folder itself. */
  | { path: string; mode: 'hide' | 'empty' | 'scratch' | 'read' | 'write' | 'lock' }
  /** `replace` shows another file in its place, and `swap` another folder, which is writable. */
  | { path: string; mode: 'link' | 'replace' | 'swap'; target: string };

/** In PEM: the authority that jobs trust, and what it signed. */
export interface Certificate {
  authority: string;
  cert: string;
  key: string;
}

/** The hosts that a job can only download from. The proxy reads their requests, inside TLS too. */
export interface Registries {
  /** The public ones, on any port. */
  public: string[];
  /** The user's own, as `host:port`. They are reached only if `allow` has them. */
  private: string[];
  certificate: Certificate;
  /** Files and folders of the user's own certificate authorities. */
  roots: string[];
}

export interface Network {
  allow: string[];
  /** Absent for the base's setup, which runs nothing of an agent's. */
  registries?: Registries;
  deny: string[];
  /** Loopback ports of the machine that the job reaches as its own: as plain TCP, unless one is a registry's. */
  ports: number[];
  /** The user's own proxy, which allowed connections go through. */
  parent: { http?: string; https?: string; noProxy?: string };
}

export interface Confinement {
  /** Shallowest first. */
  rules: Rule[];
  network: Network;
  listen: boolean;
  /** Temporal's ports on this machine, which `listen` does not open. */
  closedPorts: number[];
  /** Absent on macOS. */
  tools?: { bwrap: string; socat: string };
}

/** What one job may take, in bytes and processes. */
export interface Bounds {
  memory: number;
  /** The job may pass `memory` while the machine has more than this left. */
  memoryReserve?: number;
  processes: number;
  output: number;
  /** Where it writes, with what it may add on that folder's disk. Other jobs may write to a `shared` one too. */
  folders: { path: string; limit: number; shared: boolean }[];
}

/** All that a runner needs. It holds secrets, so it travels on the runner's stdin and is never stored. */
export interface Launch extends Omit<JobSpec, 'access' | 'caches' | 'buildCaches' | 'slot' | 'readOnly'> {
  folder: string;
  temp: string;
  env: Record<string, string>;
  bounds: Bounds;
  sandbox?: Confinement;
}

/** Each names a file of certificate authorities to some client. */
export const CA_VARIABLES = [
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'REQUESTS_CA_BUNDLE', 'GIT_SSL_CAINFO', 'PIP_CERT'],
  ...['CARGO_HTTP_CAINFO', 'NIX_SSL_CERT_FILE', 'DENO_CERT', 'HEX_CACERTS_PATH', 'NPM_CONFIG_CAFILE'],
];

export const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);

/** The folders that hold a path, outermost first. */
export const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [...foldersAbove(dirname(path)), dirname(path)];

/** The deepest rule that covers a path. What none covers is hidden. */
export const modeAt = (rules: Rule[], path: string): Rule['mode'] =>
  rules.findLast((rule) => isWithin(path, rule.path))?.mode ?? 'hide';

/** Whether a job sees nothing of what the machine has there. */
export const isClosed = (mode: Rule['mode']): boolean => ['hide', 'empty', 'scratch', 'link'].includes(mode);

export interface Command {
  argv: string[];
  env: Record<string, string>;
}

/** For a command that runs jobs outside any night, such as `doctor`: the repository's open nights. None for a night. */
export async function hostsOf({ home, repoId, nightId }: NightPlace): Promise<NightPlace[]> {
  const open = (await openNights(home)).filter((night) => night.repoId === repoId);
  return open.some((night) => night.nightId === nightId) ? [] : open;
}
