import { copyFile, mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { ifExists, ifPresent } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { git } from './run.js';
import { gitIn } from './settings.js';
import { fillSubmodules } from './submodules.js';
import { writeTree } from './write-tree.js';

/**
 * Makes `dir` hold exactly `commit`, and of its untracked paths only those in `keep`. Its own small `.git` borrows the
 * user's objects, so their repository never hears of it. Calls for one folder must not overlap.
 */
export async function checkOut(profile: Profile, dir: string, commit: string, keep: string[] = []): Promise<void> {
  const own = join(dir, '.git');
  const borrowed = await ifExists(readFile(join(own, ALTERNATES), 'utf8'));
  // The repository may have been renamed since.
  if (borrowed !== objectsOf(profile) || !(await ifPresent(join(own, 'config'))))
    await createGitDir(profile, own, commit);
  await writeTree(profile, { gitDir: profile.gitDir, index: join(own, 'index'), dir, commit, keep });
  await writeFile(join(own, 'HEAD'), `${commit}\n`, { fsync: false });
  await fillSubmodules(profile, { gitDir: profile.gitDir, dir, commit, keep, indexes: join(own, 'indexes') });
}

/** What a checkout holds beyond its commit, ignored or not. A folder with no tracked file is one entry. */
export async function untrackedPaths(profile: Profile, dir: string): Promise<string[]> {
  const listing = await git(profile, ['ls-files', '-z', '--others', '--directory'], { cwd: dir });
  return entriesOf(listing).map((path) => path.replace(/\/$/, ''));
}

/** The untracked files, ignored or not, that match one of the globs or lie in a folder that does. */
export async function untrackedFiles(profile: Profile, dir: string, globs: string[]): Promise<string[]> {
  return entriesOf(await git(profile, ['ls-files', '-z', '--others', '--', ...globs.map(pathspecOf)], { cwd: dir }));
}

/** Removes those from a checkout of ours. */
export async function removeUntracked(profile: Profile, dir: string, globs: string[]): Promise<void> {
  await git(profile, ['clean', '-qffdx', '--', ...globs.map(pathspecOf)], { cwd: dir });
}

export async function trackedFiles(profile: Profile, dir: string, pathspecs: string[] = []): Promise<string[]> {
  return entriesOf(await git(profile, ['ls-files', '-z', '--', ...pathspecs], { cwd: dir }));
}

/** Whether a checkout's tracked files differ from its commit's. */
export async function hasEdits(profile: Profile, dir: string): Promise<boolean> {
  const folder = { repo: profile, dir, gitDir: profile.gitDir, index: join(dir, '.git', 'index') };
  await refreshIndex(profile, dir);
  return (await gitIn(folder, ['diff-files', '--name-only', '--ignore-submodules=all'])).length > 0;
}

/** After files were only redated, so that the next `checkOut` does not write them again. */
export async function refreshIndex(profile: Profile, dir: string): Promise<void> {
  const folder = { repo: profile, dir, gitDir: profile.gitDir, index: join(dir, '.git', 'index') };
  await gitIn(folder, ['update-index', '-q', '--refresh']);
}

const ALTERNATES = 'objects/info/alternates';

const objectsOf = ({ gitDir }: Profile): string => `${join(gitDir, 'objects')}\n`;

const pathspecOf = (glob: string): string =>
  glob.startsWith('!') ? `:(glob,exclude)${glob.slice(1)}` : `:(glob)${glob}`;

const entriesOf = (listing: string): string[] => listing.split('\0').filter(Boolean);

// `config` comes last, so a folder without it is half made.
async function createGitDir(profile: Profile, own: string, commit: string): Promise<void> {
  await rm(own, { recursive: true, force: true });
  await mkdir(join(own, 'refs'), { recursive: true });
  const write = (path: string, text: string) => writeFile(join(own, path), text, { fsync: false });
  const shallow = join(profile.gitDir, 'shallow');
  // Builds read their version from the tags.
  const tags = await git(profile, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']);
  await Promise.all([
    write(ALTERNATES, objectsOf(profile)),
    tags && write('packed-refs', `${tags}\n`),
    (await ifPresent(shallow)) && copyFile(shallow, join(own, 'shallow')),
  ]);
  const sha256 = '\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n';
  await write('config', `[core]\n\tbare = false\n${commit.length === 64 ? sha256 : ''}`);
}
