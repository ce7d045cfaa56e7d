import { existsSync } from 'node:fs';
import { dirname, join, normalize, relative, resolve } from 'node:path';
import type { Denial } from '../domain/briefing.js';
import { userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { sandboxDenial } from './denial.js';
import { isWithin } from './launch.js';
import { isForbidden, isPassed } from './policy/environment.js';
import { closedPaths } from './policy/filesystem.js';
import { credentialPaths } from './policy/private.js';
import { lookAt } from './policy/resolve.js';
import { temporalPorts } from './policy/temporal-ports.js';
import type { JobResult } from './spec.js';

const MAX_DENIALS = 30;
const MAX_LINE_LENGTH = 2000;
const READ_ONLY = /EROFS|read-only file system/i;
const FORBIDDEN = /operation not permitted|\bEPERM\b/i;
const WRITING = /\b(mkdir|cannot (create|touch)|(could not|failed to|unable to) (create|write))\b/i;
const IMPORTING = /\b(module|import|include|require|resolve)/i;
const PACKAGE_FILE = /\/(package\.json|Cargo\.toml|go\.mod|pyproject\.toml)$/;
const MISSING = /ENOENT|no such file|not found|cannot find|can't open|cannot open|does not exist|nonexistent/i;
const UNREACHABLE = /refused|failed to connect|couldn't connect|could not connect|cannot connect|can't connect/i;
const UNRESOLVED = /(?:getaddrinfo (?:EAI_AGAIN|ENOTFOUND)|resolve hostname|translate host name) "?([\w.-]+)/;
const UNSET = /not set|unset|missing|required|undefined|not defined|must be|KeyError|unbound|empty|env(ironment)?\b/i;
const SHELL_OWN = /^(HOME|PWD|OLDPWD|TERM|TMPDIR|PORT|CI|SHLVL|XDG_\w+|NIGHTSHIFT_\w+)$/;

/** What the sandbox refused a failed job: the hosts that it noted, and what the job's `output` complains of. */
export function recogniseRefusals(profile: Profile, job: Pick<JobResult, 'denials'>, output: string): Denial[] {
  const found = new Map(job.denials.map((denial) => [denial.call, denial]));
  let closed: ReturnType<typeof closedPaths> | undefined;
  const isClosed = (path: string): boolean => {
    closed ??= closedPaths(profile);
    return closed(path);
  };
  for (const whole of new Set(output.split('\n'))) {
    if (found.size >= MAX_DENIALS) break;
    const line = whole.slice(0, MAX_LINE_LENGTH);
    const confined = profile.settings.sandbox
      ? [...hosts(line), ...ports(profile, line), ...paths(profile, line, isClosed)]
      : [];
    for (const denial of [...confined, ...variables(profile, line)]) found.set(denial.call, denial);
  }
  return [...found.values()];
}

// A job has no name server, and no setting gives it one.
function hosts(line: string): Denial[] {
  const host = UNRESOLVED.exec(line)?.[1];
  return host ? [{ call: `look up ${host}; only a client that uses HTTPS_PROXY can reach other hosts` }] : [];
}

function ports(profile: Profile, line: string): Denial[] {
  if (process.platform === 'darwin' && /(listen|bind).*(EPERM|not permitted)/i.test(line)) {
    const call = 'listen on a port (allowing it lets jobs reach every server on localhost but Temporal)';
    return [{ call, setting: 'sandbox: {listen: true}' }];
  }
  if (!UNREACHABLE.test(line)) return [];
  const port = Number(/(?:localhost|127\.0\.0\.1|::1)(?:\]?:|\/|[^:]{0,30}?\bport[ =])(\d{2,5})\b/.exec(line)?.[1]);
  if (!port || port > 65_535) return [];
  const call = `connect to port ${port} of this machine`;
  if (temporalPorts(profile).includes(port)) return [{ call: `${call}, which is Temporal's` }];
  const { sandbox } = profile.settings;
  return !sandbox || sandbox.ports.includes(port) ? [] : [sandboxDenial(call, 'ports', port)];
}

function paths(profile: Profile, line: string, isClosed: (path: string) => boolean): Denial[] {
  if (![READ_ONLY, FORBIDDEN, MISSING, UNREACHABLE].some((complaint) => complaint.test(line))) return [];
  const named = line.matchAll(
    /['"`‘]((?:\.\.)?\/[^'"`’]+)['"`’]|(?:^|[\s(=]|(?:unix|file):\/\/)((?:\.\.)?\/[^\s'"`:,()]+)/g,
  );
  return [...named].flatMap(({ 0: text, 1: quoted, 2: bare = '', index }): Denial[] => {
    const written = quoted ?? bare.replace(/\.$/, '');
    // A shell starts its complaint with its own name.
    if (index === 0 && /sh$/.test(text)) return [];
    if (/\.s\.PGSQL\.\d+$|docker\.sock$/.test(written) || lookAt(written)?.isSocket()) return [socketDenial(written)];
    // An import is relative to its own file, and not to the checkout.
    if (written.startsWith('../') && IMPORTING.test(line)) return [];
    const beside = besideCheckout(profile, written);
    const path = resolve(profile.repo, beside ?? written);
    const unseen = existsSync(path) && (beside !== undefined || isClosed(path));
    // Seatbelt refuses a write and a read in the same words.
    const refused = READ_ONLY.test(line) || (FORBIDDEN.test(line) && !unseen);
    const unwritable = refused || (WRITING.test(line) && existsSync(dirname(path)) && isClosed(path));
    if (!unwritable && !unseen) return [];
    const denial = fileDenial(profile, path, unwritable, beside);
    return denial ? [denial] : [];
  });
}

/** A path that leaves a worktree or one of the gate's checkouts, as the same path from the user's checkout. */
function besideCheckout({ home, worktrees }: Profile, path: string): string | undefined {
  if (path.startsWith('../')) return normalize(path);
  if (isWithin(dirname(path), worktrees)) return join('..', relative(worktrees, path));
  const root = [home, worktrees].find((folder) => isWithin(path, folder));
  const inGate = root && /\/(?:gate|_gate\/[^/]+)\/(?:\d+\/)?(.+)/.exec(path.slice(root.length))?.[1];
  return inGate && join('..', inGate);
}

function socketDenial(path: string): Denial {
  const call = `connect to the socket ${path}`;
  const port = Number(/\.s\.PGSQL\.(\d+)$/.exec(path)?.[1]);
  if (port) return { call, setting: `{sandbox: {ports: [${port}]}, env: {PGHOST: 127.0.0.1}}` };
  return { call: `${call}; start the service with services.up and name its TCP port in sandbox.ports` };
}

function fileDenial(profile: Profile, path: string, unwritable: boolean, beside?: string): Denial | undefined {
  const { repo, home: state, env } = profile;
  const home = userHome(env);
  const call = `${unwritable ? 'write' : 'read'} ${path}`;
  if (isWithin(path, state) || isWithin(path, profile.worktrees) || path.includes('/nightshift-jobs-')) return;
  // Tools name the folders that they searched, and a path that only seems to lie beside the checkout is the job's own.
  if (isWithin(home, path) || isWithin(dirname(repo), path) || (beside && !existsSync(dirname(path)))) return;
  // No advice ever opens a login or the history.
  if ([...credentialPaths(profile), profile.gitDir].some((secret) => isWithin(path, secret))) return { call };
  if (isWithin(path, repo)) {
    return unwritable ? { call } : { call, setting: `copy: [${JSON.stringify(relative(repo, path))}]` };
  }
  const isNewFile = unwritable && !existsSync(path) && ![home, '/'].includes(dirname(path)) && /\w\.\w+$/.test(path);
  // A package is of no use without the files around its manifest.
  const entry = isNewFile || (PACKAGE_FILE.test(path) && dirname(path) !== home) ? dirname(path) : path;
  if (isWithin(repo, entry)) return { call };
  const inHome = isWithin(entry, home) ? `~${entry.slice(home.length)}` : entry;
  return sandboxDenial(call, unwritable ? 'write' : 'read', beside ? relative(repo, entry) : inHome);
}

function variables({ env, settings }: Profile, line: string): Denial[] {
  if (!UNSET.test(line)) return [];
  return (line.match(/\b[A-Z][A-Z\d_]{2,}\b/g) ?? [])
    .filter((name) => name in env && !(name in settings.env) && !isPassed(name) && !SHELL_OWN.test(name))
    .map((name) => ({
      call: `read the variable ${name}`,
      ...(!isForbidden(name) && { setting: `env: {${name}: $${name}}` }),
    }));
}
