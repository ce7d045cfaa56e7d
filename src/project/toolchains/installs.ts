import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import { type Env, userHome } from '../../home/paths.js';
import { isWithin } from '../../jobs/launch.js';
import { dataHome } from '../../jobs/policy/environment.js';
import { entriesOf, realPath } from '../../jobs/policy/resolve.js';
import type { Install } from './language.js';

/** What a program of the machine prints, or nothing if it does not run, as with a shim that has no version set. */
export async function ask(program: string, args: string[], env: Env): Promise<string | undefined> {
  // Far from the repository, whose files could tell a shim what to run.
  const options = { cwd: '/', env: { ...env, PWD: '/', RUSTUP_AUTO_INSTALL: '0' }, extendEnv: false };
  const { failed, all } = await execa(program, args, {
    ...options,
    stdin: 'ignore',
    all: true,
    reject: false,
    timeout: 60_000,
  });
  return failed ? undefined : all;
}

/** For a program that can be made to print `VERSION PATH`. */
export async function askInstall(program: string, args: string[], env: Env): Promise<Install | undefined> {
  const [, version, path] = /^(\d+\.\d+\.\d+)\S* (\/.*)$/m.exec((await ask(program, args, env)) ?? '') ?? [];
  return version && path ? { version, program: path } : undefined;
}

/** The installs among these folders, each of which has its version in its name and `program` inside. */
export const installsIn = (folders: string[], program: string): Install[] =>
  folders.flatMap((folder) => {
    const version = /^(?:v|cpython-|ruby-)?(\d+\.\d+\.\d+)(?:$|_\d+$|-(?:linux|macos|p\d))/.exec(basename(folder))?.[1];
    const path = join(folder, program);
    return version && semver.valid(version) && existsSync(path) ? [{ version, program: path }] : [];
  });

/** A version manager's folder: where its variable says, or else in the home. */
export const rootOf = (env: Env, variable: string, name: string): string => env[variable] || join(userHome(env), name);

/** The folders of what asdf and mise have installed of a tool that goes by these names. */
export const ofAsdfAndMise = (env: Env, ...tools: string[]): string[] =>
  [rootOf(env, 'ASDF_DATA_DIR', '.asdf'), env.MISE_DATA_DIR || join(dataHome(env), 'mise')].flatMap((root) =>
    tools.flatMap((tool) => entriesOf(join(root, 'installs', tool))),
  );

/** The folders of a formula's versions, those of `formula@22` included. */
export const ofHomebrew = (env: Env, formula: string): string[] =>
  (env.HOMEBREW_PREFIX ? [env.HOMEBREW_PREFIX] : ['/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew'])
    .flatMap((prefix) => entriesOf(join(prefix, 'Cellar')))
    .filter((folder) => basename(folder).split('@')[0] === formula)
    .flatMap(entriesOf);

/** What pyenv or rbenv calls an install. Told this, their shims do not fail on a version file that they cannot serve. */
export function nameIn(root: string, install: Install | undefined): string {
  const versions = realPath(join(root, 'versions'));
  const program = install && realPath(install.program);
  if (!versions || !program || !isWithin(program, versions)) return 'system';
  return relative(versions, program).split('/')[0] ?? 'system';
}
