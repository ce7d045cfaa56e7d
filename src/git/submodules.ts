import { join, posix } from 'node:path';
import { digest } from '../home/digest.js';
import { ifPresent, makeParents } from '../home/inside.js';
import { repoDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { withRepoLock } from './lock.js';
import { git, tryGit } from './run.js';
import { type TreeTarget, writeTree } from './write-tree.js';

type Parent = Omit<TreeTarget, 'index'> & { /** A folder of ours for the submodules' indexes. */ indexes: string };

/** Writes the files of a commit's submodules. They get no `.git`, so git takes them as unchanged and runs nothing there. */
export async function fillSubmodules(profile: Profile, parent: Parent): Promise<void> {
  if (!(await ifPresent(join(parent.dir, '.gitmodules')))) return;
  const ask = async (...args: string[]) => (await tryGit(profile, [`--git-dir=${parent.gitDir}`, ...args])).stdout;
  const declared = (...args: string[]) => ask('config', '--blob', `${parent.commit}:.gitmodules`, ...args);
  const paths = await declared('-z', '--get-regexp', '^submodule\\..*\\.path$');
  for (const [, name = '', path = ''] of paths.matchAll(/submodule\.([^\n]+)\.path\n([^\0]+)\0/g)) {
    if ([name, path].some((part) => part.split('/').includes('..'))) continue;
    const commit = /^160000 commit (\w+)/.exec(await ask('ls-tree', '--full-tree', parent.commit, '--', path))?.[1];
    if (!commit || !(await makeParents(parent.dir, `${path}/.`))) continue;
    const locate = async () =>
      (await ask('config', `submodule.${name}.url`)) ||
      resolveUrl(await declared(`submodule.${name}.url`), (await ask('config', 'remote.origin.url')) || profile.repo);
    const usersOwn = join(parent.gitDir, 'modules', name);
    const gitDir = (await holds(profile, usersOwn, commit)) ? usersOwn : await fetched(profile, await locate(), commit);
    const keep = parent.keep.filter((kept) => kept.startsWith(`${path}/`)).map((kept) => kept.slice(path.length + 1));
    const module = { gitDir, commit, keep, dir: join(parent.dir, path), indexes: join(parent.indexes, digest(path)) };
    await writeTree(profile, { ...module, index: join(module.indexes, 'index') });
    await fillSubmodules(profile, module);
  }
}

const holds = async (profile: Profile, gitDir: string, commit: string): Promise<boolean> =>
  (await tryGit(profile, [`--git-dir=${gitDir}`, 'cat-file', '-e', `${commit}^{tree}`])).exitCode === 0;

function resolveUrl(url: string, origin: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, host = '', path = ''] = /^(\w+:\/\/[^/]*|[^/]*:)?(.*)$/.exec(origin) ?? [];
  return host + posix.join(path, url);
}

// A submodule that the user never initialised is kept in our state folder, not in their repository.
function fetched(profile: Profile, url: string, commit: string): Promise<string> {
  const gitDir = join(repoDir(profile), 'submodules', digest(url));
  const inside = (...args: string[]) => git(profile, [`--git-dir=${gitDir}`, ...args]);
  return withRepoLock({ ...profile, repo: gitDir }, async () => {
    if (await holds(profile, gitDir, commit)) return gitDir;
    await git(profile, ['init', '--quiet', '--bare', gitDir]);
    await inside('config', '--', 'remote.origin.url', url);
    await inside('fetch', '--quiet', 'origin', '+refs/heads/*:refs/heads/*');
    if (!(await holds(profile, gitDir, commit))) await inside('fetch', '--quiet', 'origin', commit);
    return gitDir;
  });
}
