import { execa } from 'execa';
import { bounded } from '../home/current-step.js';
import type { Env } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { BadConfig } from './user-config.js';

const DEADLINE_MS = 30_000;

export interface KeyCommand {
  /** What the user knows it as, such as `apiKeyHelper`. The command itself may hold a secret. */
  name: string;
  argv: [string, ...string[]];
  env: Env;
  cwd?: string;
  repair?: string;
}

/** Runs a command of the user's that prints a key. It needs their vault or keychain, so it runs outside the sandbox. */
export async function runKeyCommand({ repo, worktrees }: Profile, command: KeyCommand): Promise<string> {
  const { name, argv, env, cwd = repo, repair = `Make ${name} print a key without a prompt.` } = command;
  if (isWithin(repo, worktrees))
    throw new BadConfig(`${name} is not run in ${repo}, where an agent has written.`, 'Start in your own checkout.');
  const [program, ...args] = argv;
  const options = { cwd, env, extendEnv: false, reject: false, stdin: 'ignore', timeout: DEADLINE_MS } as const;
  const { stdout, failed, timedOut, exitCode, code } = await bounded(execa(program, args, options), DEADLINE_MS);
  if (!failed && stdout.trim()) return stdout.trim();
  if (timedOut) throw new BadConfig(`${name} gave no key within ${DEADLINE_MS / 1000} s.`, repair);
  if (code) throw new BadConfig(`${name} could not be started (${code}).`, repair);
  throw new BadConfig(failed ? `${name} failed with status ${exitCode}.` : `${name} printed no key.`, repair);
}
