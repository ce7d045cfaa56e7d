import { execa } from 'execa';
import prettyMs from 'pretty-ms';
import { bounded, stepSignal } from '../home/current-step.js';
import type { Env } from '../home/paths.js';
import { type GitResult, gitArgs, gitEnv, type Repo } from './run.js';

// Our end of its input closes when this process dies, however it dies, and nobody would then keep the deadline.
const WATCHDOG = `exec 3<&0 </dev/null; (read -r _ <&3; kill 0) >/dev/null 2>&1 &
git "$@" 3<&-; status=$?; kill $!; exit $status`;

/**
 * For git commands that start ssh, a credential helper or a signer. Those prompt on /dev/tty and outlive git, so they
 * get a session with no terminal, and the deadline or a cancellation ends them all. No credential in a URL comes out in `stderr`.
 */
export async function unattendedGit(repo: Repo, args: string[], deadlineMs: number, env?: Env): Promise<GitResult> {
  const cancelled = stepSignal();
  cancelled?.throwIfAborted();
  const child = execa('/bin/sh', ['-c', WATCHDOG, 'git', ...gitArgs(args)], {
    cwd: repo.repo,
    env: gitEnv(repo, env),
    extendEnv: false,
    detached: true,
    reject: false,
  });
  let killed = false;
  const kill = (): void => {
    killed = true;
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has ended, and something that left it holds the output open.
    }
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const timer = setTimeout(kill, deadlineMs);
  cancelled?.addEventListener('abort', kill);
  const { exitCode, stdout, stderr, shortMessage } = await bounded(child, deadlineMs, { shared: true });
  clearTimeout(timer);
  cancelled?.removeEventListener('abort', kill);
  if (killed) cancelled?.throwIfAborted();
  const said = killed ? `no answer within ${prettyMs(deadlineMs)}` : stderr || (exitCode === undefined && shortMessage);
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
