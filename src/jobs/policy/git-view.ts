import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { userHome } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import type { Rule } from '../launch.js';
import { all, entriesOf } from './resolve.js';
import { readText } from './text.js';

const HISTORY = 'HEAD objects refs packed-refs reftable shallow info worktrees modules lfs'.split(' ');
const PLAIN_SECTIONS = ['core', 'extensions', 'user', 'init', 'remote', 'branch', 'submodule'];
const MAX_ALTERNATE_DEPTH = 5;
// For tests that commit in repositories of their own. The user's identity comes later in the file, and wins.
const IDENTITY = '[user]\n\tname = Nightshift\n\temail = nightshift@localhost\n';
const LFS_FILTER = '[filter "lfs"]\n\tprocess = git-lfs filter-process\n';

/** Jobs read the repository's history, but get copies of git's settings with no credentials in them. */
export function gitView(
  profile: Profile,
  { files: filesFolder, tmp }: { files: string; tmp: string },
): { rules: Rule[]; files: Record<string, string>; env: Record<string, string> } {
  const { gitDir, env } = profile;
  const home = userHome(env);
  const global = [join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git', 'config'), join(home, '.gitconfig')];
  const filtered = [...global, join(gitDir, 'config')].some((path) => readText(path).includes('[filter "lfs"]'));
  // Even `git status` has LFS write to its store, and the repository's is read-only.
  const lfs = `[lfs]\n\tstorage = ${join(tmp, '.lfs')}\n${filtered ? LFS_FILTER : ''}`;
  const files: Record<string, string> = {
    '.git-global': IDENTITY + withoutCredentials(global.map(readText).join('\n'), ['user', 'init']) + lfs,
  };
  const copies = sensitiveGitConfigs(profile).map((path, index): Rule => {
    files[`.git-${index}`] = withoutCredentials(readText(path), PLAIN_SECTIONS);
    return { path, mode: 'replace', target: join(filesFolder, `.git-${index}`) };
  });
  // Git rewrites its settings by renaming, which would knock a mount off the file alone.
  const parts: Rule[] = [...HISTORY, 'config'].map((name) => ({ path: join(gitDir, name), mode: 'read' }));
  const borrowed = gitFolders(gitDir).flatMap((folder) => alternatesOf(join(folder, 'objects')));
  return {
    rules: [{ path: gitDir, mode: copies.length > 0 ? 'hide' : 'read' }, ...parts, ...all('read', borrowed), ...copies],
    files,
    env: { GIT_CONFIG_GLOBAL: join(filesFolder, '.git-global') },
  };
}

/** The settings files of the repository and its submodules that may hold a credential. */
export function sensitiveGitConfigs({ gitDir }: Profile): string[] {
  const configs = gitFolders(gitDir).flatMap((folder) => [join(folder, 'config'), join(folder, 'config.worktree')]);
  return configs.filter((path) =>
    /https?:\/\/[^\s/]*@|^\s*\[(http|credential|url|include)|token|passw|secret|key\s*=/im.test(readText(path)),
  );
}

/** The repository's own, and those of its submodules and worktrees. */
function gitFolders(folder: string): string[] {
  const isRepository = existsSync(join(folder, 'HEAD'));
  const parents = isRepository ? [join(folder, 'modules'), join(folder, 'worktrees')] : [folder];
  return [...(isRepository ? [folder] : []), ...parents.flatMap(entriesOf).flatMap(gitFolders)];
}

/** The object folders that a clone made with `--reference` or `--shared` borrows from, as deep as git follows them. */
function alternatesOf(objects: string, depth = 0): string[] {
  if (depth > MAX_ALTERNATE_DEPTH) return [];
  return readText(join(objects, 'info', 'alternates'))
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => resolve(objects, line))
    .flatMap((folder) => [folder, ...alternatesOf(folder, depth + 1)]);
}

function withoutCredentials(config: string, sections: string[]): string {
  let kept = false;
  const lines = config.split('\n').filter((line) => {
    const section = /^\s*\[([\w-]+)/.exec(line)?.[1];
    if (section) kept = sections.includes(section.toLowerCase());
    return kept && !/^\s*([#;]|[\w-]*(command|askpass|proxy|token|password|secret|key)\s*=)/i.test(line);
  });
  return `${lines.join('\n').replace(/(https?:\/\/)[^\s/]*@/g, '$1')}\n`;
}
