import { join } from 'node:path';
import { writeFile } from 'atomically';
import { shellWord } from '../../domain/shell-word.js';
import { type Env, nightDir } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import { findProgram } from '../../home/tools.js';
import type { Folder } from './language.js';
import { readPackage } from './node.js';

const PROGRAMS = { pnpm: ['pnpm', 'pnpx'], yarn: ['yarn', 'yarnpkg'] };
type Manager = keyof typeof PROGRAMS;

/** Gives jobs the package managers that the projects need and `env` lacks. The folder is for their PATH. */
export async function corepackFolder(profile: Profile, folders: Folder[], env: Env): Promise<string[]> {
  const missing = (await Promise.all(folders.map((folder) => missingManager(folder, env)))).flat();
  const corepack = await findProgram('corepack', env);
  if (!corepack || missing.length === 0) return [];
  const bin = join(nightDir(profile), `corepack-${[...new Set(missing)].sort().join('-')}`, 'bin');
  for (const program of new Set(missing.flatMap((manager) => PROGRAMS[manager])))
    await writeFile(join(bin, program), `#!/bin/sh\nexec ${shellWord(corepack)} ${program} "$@"\n`, { mode: 0o755 });
  return [bin];
}

async function missingManager(folder: Folder, env: Env): Promise<Manager[]> {
  const named = readPackage(folder)?.packageManager ?? '';
  const uses = (manager: Manager, ...files: string[]) =>
    named ? named.startsWith(`${manager}@`) : files.some(folder.has);
  if (uses('pnpm', 'pnpm-lock.yaml', 'pnpm-workspace.yaml')) return (await findProgram('pnpm', env)) ? [] : ['pnpm'];
  if (!uses('yarn', 'yarn.lock')) return [];
  // Yarn 1 hands over to a later Yarn that is committed, and otherwise refuses the project.
  const needsLater = /^yarn@(?!1\.)/.test(named) && !/^yarnPath:/m.test(folder.text('.yarnrc.yml'));
  return needsLater || !(await findProgram('yarn', env)) ? ['yarn'] : [];
}
