import { execa } from 'execa';
import prettyMs from 'pretty-ms';
import type { Env } from '../home/paths.js';
import type { GitResult, Repo } from './run.js';

const CONFIG = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];

const NO_PROMPT: Env = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_TERMINAL_PROMPT: '0',
  // Empty, so that git does not go on to core.askPass or SSH_ASKPASS.
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  GPG_TTY: undefined,
  LC_ALL: 'C',
};

/**
 * For git commands that start ssh, a credential helper or a signer. Those prompt on /dev/tty and outlive git, so they
 * get a session with no terminal, and the deadline ends them all. No credential in a URL comes out in `stderr`.
 */
export async function unattendedGit(repo: Repo, args: string[], deadlineMs: number, env?: Env): Promise<GitResult> {
  const child = execa('git', [...CONFIG.flatMap((entry) => ['-c', entry]), ...args], {
    cwd: repo.repo,
    env: { ...repo.env, ...NO_PROMPT, ...env },
    extendEnv: false,
    stdin: 'ignore',
    detached: true,
    reject: false,
  });
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has ended, and something that left it holds the output open.
    }
    child.stdout.destroy();
    child.stderr.destroy();
  }, deadlineMs);
  const { exitCode, stdout, stderr, shortMessage } = await child.finally(() => clearTimeout(timer));
  const said = late ? `no answer within ${prettyMs(deadlineMs)}` : stderr || (exitCode === undefined && shortMessage);
  return { exitCode, stdout: stdout ?? '', stderr: String(said || '').replace(/:\/\/\S{0,4096}@/g, '://') };
}

/** What git said of a failure, as one line of plain text. */
export const complaint = (said: string): string =>
  said
    .split('\n')
    .filter((line) => !line.startsWith('hint:'))
    .join(' ')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, 600);
