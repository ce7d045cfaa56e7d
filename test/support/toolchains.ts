import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { scrubbedEnv, tempDir, writeFiles } from './repo.js';

/** A fresh HOME would hide the machine's toolchains from their launchers. */
export const withToolchains = (env) =>
  Object.assign(env, {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), '.pyenv'),
  });

/** The files, with the lockfile that a command makes of them. */
export function locked(files, lockfile, program, ...args) {
  const cwd = tempDir();
  writeFiles(cwd, files);
  execFileSync(program, args, { cwd, env: withToolchains(scrubbedEnv()), stdio: 'pipe' });
  return { ...files, [lockfile]: readFileSync(join(cwd, lockfile), 'utf8') };
}
