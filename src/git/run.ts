import { execFile } from 'node:child_process';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { bounded } from '../home/current-step.js';
import type { Env } from '../home/paths.js';

/** A checkout, and the environment of the shell that git should behave as in. A `Profile` is one. */
export interface Repo {
  repo: string;
  env: Env;
}

export interface GitOptions {
  cwd?: string;
  input?: string | Uint8Array;
  env?: Env;
  timeout?: number;
  /** Settings for this command alone, as `key=value`. */
  config?: string[];
  /** `latin1` keeps every byte, for output that is framed by byte counts. */
  encoding?: 'utf8' | 'latin1';
}

// No hook or monitor runs, no maintenance is left behind, and output has git's usual form.
const CONFIG = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'core.quotePath=false',
  'core.bigFileThreshold=512m',
  ...['ui', 'diff', 'grep', 'status', 'branch'].map((command) => `color.${command}=never`),
  ...['noprefix', 'mnemonicPrefix', 'relative', 'suppressBlankEmpty'].map((key) => `diff.${key}=false`),
  'diff.orderFile=/dev/null',
  'grep.lineNumber=false',
  'grep.column=false',
  'log.showSignature=false',
  'log.follow=false',
  'i18n.commitEncoding=UTF-8',
  'i18n.logOutputEncoding=UTF-8',
];

const UNSET = [
  // A shell inside a git hook or alias would otherwise point us at its own repository.
  ...['DIR', 'COMMON_DIR', 'WORK_TREE', 'INDEX_FILE', 'OBJECT_DIRECTORY', 'NAMESPACE', 'CONFIG'],
  // These change what a path means, or what git prints.
  ...['LITERAL_PATHSPECS', 'GLOB_PATHSPECS', 'NOGLOB_PATHSPECS', 'ICASE_PATHSPECS', 'ATTR_SOURCE'],
  ...['DIFF_OPTS', 'EXTERNAL_DIFF', 'TRACE', 'TRACE2'],
];

const OVERRIDES: Env = {
  ...Object.fromEntries(UNSET.map((name) => [`GIT_${name}`, undefined])),
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  // Empty, so that git does not go on to core.askPass or SSH_ASKPASS.
  GIT_ASKPASS: '',
  GPG_TTY: undefined,
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  LC_ALL: 'C',
};

/** Runs git with hooks off and no prompt, and gives its output without the last newline. */
export async function git(repo: Repo, args: string[], options?: GitOptions): Promise<string> {
  const { exitCode, stdout, stderr } = await tryGit(repo, args, options);
  if (exitCode !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim()}`);
  return stdout;
}

// Starting a process costs more than most of our git commands do, and these answer from objects that never change.
const READERS = new Set(['rev-parse', 'diff-tree', 'ls-tree', 'merge-base']);
const FLAG_OR_OBJECT = /^(-|[0-9a-f]{40,64}(\^\{\w+\})?$)/;
const answers = new LRUCache<string, GitResult>({
  max: 5000,
  maxSize: 8_000_000,
  sizeCalculation: ({ stdout }) => stdout.length + 1,
});
/** A candidate's checks and reviews all ask for its diff at the same moment. */
const asked = new Map<string, Promise<GitResult>>();

export async function tryGit(repo: Repo, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const [command = '', ...rest] = args;
  const lasting =
    READERS.has(command) &&
    !options.input &&
    rest.every((arg) => FLAG_OR_OBJECT.test(arg)) &&
    rest.some((arg) => !arg.startsWith('-'));
  if (!lasting) return runGit(repo, args, options);
  const key = [repo.repo, options.cwd, options.encoding, ...args].join('\0');
  const known = answers.get(key) ?? asked.get(key);
  if (known) return known;
  const asking = runGit(repo, args, options).finally(() => asked.delete(key));
  asked.set(key, asking);
  const result = await asking;
  if (result.exitCode === 0) answers.set(key, result);
  return result;
}

function runGit(repo: Repo, args: string[], options: GitOptions): Promise<GitResult> {
  const { cwd = repo.repo, input, encoding = 'utf8', timeout = 600_000 } = options;
  const running = runProgram({
    args: gitArgs(args, options.config),
    cwd,
    env: gitEnv(repo, options.env),
    input,
    encoding,
    timeout,
  });
  return bounded(running, timeout, { shared: true });
}

export const gitArgs = (args: string[], config: string[] = []): string[] => [
  ...[...CONFIG, ...config].flatMap((entry) => ['-c', entry]),
  ...args,
];

export const gitEnv = (repo: Repo, more?: Env): Env => ({ ...repo.env, ...OVERRIDES, ...more });

/** For a command whose status 1 means "no" or "there is none". Any other failure stays one. */
export async function askGit(repo: Repo, args: string[], options?: GitOptions): Promise<string | undefined> {
  const { exitCode, stdout, stderr } = await tryGit(repo, args, options);
  if (exitCode !== 0 && exitCode !== 1) throw new Error(`git ${args[0]} failed: ${stderr.trim()}`);
  return exitCode === 0 ? stdout : undefined;
}

/** The commit that a ref names, if it exists. */
export const resolveCommit = (repo: Repo, ref: string): Promise<string | undefined> =>
  askGit(repo, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);

/** False too when this clone lacks either of them. */
export async function isAncestor(repo: Repo, ancestor: string, commit: string): Promise<boolean> {
  const { exitCode, stderr } = await tryGit(repo, ['merge-base', '--is-ancestor', ancestor, commit]);
  if (exitCode === 0 || exitCode === 1) return exitCode === 0;
  if (/Not a valid (object|commit) name/.test(stderr)) return false;
  throw new Error(`git merge-base failed: ${stderr.trim()}`);
}

export interface Order {
  args: string[];
  cwd: string;
  env: Env;
  input?: string | Uint8Array;
  encoding: 'utf8' | 'latin1';
  timeout: number;
}

export interface GitResult {
  /** Absent when git did not start, timed out or was killed. */
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/** Not through execa, which costs more than most of our git commands do. */
function runProgram({ args, input, ...options }: Order): Promise<GitResult> {
  return new Promise<GitResult>((resolve) => {
    const child = execFile('git', args, { ...options, maxBuffer: 500_000_000 }, (error, stdout, stderr) => {
      const exitCode = error ? (typeof error.code === 'number' ? error.code : undefined) : 0;
      const why = exitCode === undefined ? (error?.message ?? '') : '';
      resolve({ exitCode, stdout: trimmed(stdout), stderr: trimmed(stderr) || why });
    });
    // Git may end before it has read its input, which its status then explains.
    child.stdin?.on('error', () => {}).end(input);
  }).catch((error) => ({ exitCode: undefined, stdout: '', stderr: String(error) }));
}

const trimmed = (text: string): string => (text.endsWith('\n') ? text.slice(0, text.endsWith('\r\n') ? -2 : -1) : text);

export async function readConfig(repo: Repo, key: string): Promise<string | undefined> {
  return (await askGit(repo, ['config', '--get', key])) || undefined;
}

/** Origin's address as git uses it, then as it is written: `insteadOf` can expand a shorthand or name a mirror. */
export async function originUrls(repo: Repo): Promise<string[]> {
  const written = await readConfig(repo, 'remote.origin.url');
  return written ? [await git(repo, ['remote', 'get-url', 'origin']), written] : [];
}

const locks = new Map<string, LimitFunction>();

/** Fetches and worktree changes in one repository fail when they overlap, so they take turns. */
export function withRepoLock<T>({ repo }: Repo, action: () => Promise<T>): Promise<T> {
  const lock = locks.get(repo) ?? pLimit(1);
  locks.set(repo, lock);
  return lock(action);
}
