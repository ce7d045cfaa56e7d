import { lstat, mkdtemp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { LeftOut } from '../domain/left-out.js';
import { ifExists } from '../home/files.js';
import { digestOf, fieldsOf, onDisk, toText, withPaths } from './disk.js';
import { type Entries, type IndexEntry, isSame, readIndex, setEntries } from './index-file.js';
import { type Folder, gitIn, tryGitIn } from './settings.js';
import { complaint } from './unattended.js';

/** One folder, seen through three git folders and indexes. */
export interface Views {
  /** With the index that is being made. */
  draft: Folder;
  /** With the index as it was. */
  original: Folder;
  /** With none of the user's rules and attributes. */
  plain: Folder;
}

const CONVERSIONS = ['filter', 'text', 'eol', 'crlf', 'ident', 'working-tree-encoding'];

type Attributes = Record<string, string>;

/**
 * Takes files into the draft's index, and checks against the disk whatever git converted on the way. A file that is as
 * a checkout wrote it keeps its entry. So does one that git would not give back, which is then left out.
 */
export async function stageFiles(views: Views, before: Entries, paths: string[]): Promise<LeftOut[]> {
  if (paths.length === 0) return [];
  const { draft, original, plain } = views;
  const [refused, used, declared] = await Promise.all([
    addFiles(draft, paths),
    attributesOf(draft, paths),
    attributesOf(plain, paths),
  ]);
  const after = await readIndex(draft);
  const problems = new Map(refused);
  for (const path of paths)
    if (!after.has(path) && !problems.has(path) && (await ifExists(lstat(onDisk(draft.dir, path)))))
      problems.set(path, 'has a name that git does not accept. Rename it.');

  const isChanged = (path: string): boolean => before.get(path)?.id !== after.get(path)?.id;
  // The repository's own line endings and encodings are meant to apply, and LFS stores a file under its hash.
  const mayLose = (path: string): boolean => {
    const { filter = 'lfs' } = used.get(path) ?? {};
    return filter !== 'lfs' || JSON.stringify(used.get(path)) !== JSON.stringify(declared.get(path));
  };
  const converted = paths.filter((path) => used.has(path) && (isChanged(path) || problems.has(path) || mayLose(path)));
  // A filter that fails is reported for any file, so that preflight finds it.
  const filterFailed = (path: string): boolean => problems.has(path) && used.get(path)?.filter !== undefined;
  const untouched = await matchCheckout(
    original,
    converted.filter((path) => isFile(before.get(path)) && !filterFailed(path)),
  );
  const written = converted.filter((path) => !untouched.has(path) && !problems.has(path) && isFile(after.get(path)));
  const hasEndings = (path: string): boolean => ['text', 'eol', 'crlf'].some((name) => declared.get(path)?.[name]);
  const [restorable, locked] = await Promise.all([
    matchCheckout(draft, written.filter(mayLose), hasEndings),
    lockedFilters(draft, new Set(written.map((path) => used.get(path)?.filter ?? ''))),
  ]);
  for (const path of written) {
    const { filter = '' } = used.get(path) ?? {};
    if (locked.has(filter))
      problems.set(path, `would be stored unencrypted, since the filter \`${toText(filter)}\` is not set up here.`);
    else if (mayLose(path) && !restorable.has(path) && !(await isStoredAsIs(draft, path, after.get(path))))
      problems.set(path, changedBy(filter));
  }

  const kept = [...new Set([...untouched, ...problems.keys()])].map((path): [string, IndexEntry | undefined] => {
    const entry = before.get(path);
    return [path, entry && untouched.has(path) ? { ...entry, mode: after.get(path)?.mode ?? entry.mode } : entry];
  });
  await setEntries(
    draft,
    kept.filter(([path, entry]) => !isSame(entry, after.get(path))),
    after.values().next().value?.id ?? '',
  );
  return [...problems].filter(([path]) => !untouched.has(path)).map(([path, why]) => ({ path, why }));
}

const changedBy = (filter: string): string =>
  `would lose some of its content to ${filter ? `the git filter \`${toText(filter)}\`` : '.git/info/attributes'}. Write it as git would store it.`;

const isFile = (entry: IndexEntry | undefined): boolean => entry?.mode.startsWith('100') ?? false;

/** Gives the files that git refuses, with why. It stops at the first, so halving finds them. */
async function addFiles(folder: Folder, paths: string[]): Promise<[string, string][]> {
  const args = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  const { exitCode, stderr } = await tryGitIn(folder, args, withPaths(paths));
  if (exitCode === 0) return [];
  if (exitCode === undefined || /unable to (write|create)|No space left|insufficient permission/i.test(stderr))
    throw new Error(`git update-index failed: ${toText(stderr)}`);
  if (paths.length === 1) return [[paths[0] ?? '', `was refused by git: ${complaint(toText(stderr))}`]];
  const half = Math.ceil(paths.length / 2);
  return [...(await addFiles(folder, paths.slice(0, half))), ...(await addFiles(folder, paths.slice(half)))];
}

/** For the paths that git converts. */
async function attributesOf(folder: Folder, paths: string[]): Promise<Map<string, Attributes>> {
  const fields = fieldsOf(await gitIn(folder, ['check-attr', '-z', '--stdin', ...CONVERSIONS], withPaths(paths)));
  const attributes = new Map<string, Attributes>();
  for (let at = 0; at < fields.length; at += 3) {
    const [path = '', name = '', value = ''] = fields.slice(at, at + 3);
    if (value !== 'unspecified' && value !== 'unset') attributes.set(path, { ...attributes.get(path), [name]: value });
  }
  return attributes;
}

/** Those of the files that are on disk as a checkout of the index would write them. */
async function matchCheckout(
  folder: Folder,
  paths: string[],
  anyLineEnding: (path: string) => boolean = () => false,
): Promise<Set<string>> {
  const matching = new Set<string>();
  if (paths.length === 0) return matching;
  const copies = await mkdtemp(join(dirname(folder.index), 'checkout-'));
  const args = ['checkout-index', `--prefix=${copies}/`, '--ignore-skip-worktree-bits', '-z', '--stdin'];
  await gitIn(folder, args, withPaths(paths));
  for (const path of paths) {
    const stats = await ifExists(lstat(onDisk(folder.dir, path)));
    if (!stats?.isFile() || !(stats.mode & 0o400)) continue;
    const digests = [folder.dir, copies].map((dir) => digestOf(onDisk(dir, path), anyLineEnding(path)));
    if (new Set(await Promise.all(digests)).size === 1) matching.add(path);
  }
  return matching;
}

/** A filter may change a file on checkout alone, as one that fills in keywords does. */
async function isStoredAsIs(folder: Folder, path: string, entry: IndexEntry | undefined): Promise<boolean> {
  const quoted = [...path].map((byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`).join('');
  return (
    (await gitIn(folder, ['hash-object', '--no-filters', '--stdin-paths'], { input: `"${quoted}"\n` })) === entry?.id
  );
}

/** The filters that should encrypt, and have no program. Git then stores the plain text without a word. */
async function lockedFilters(folder: Folder, filters: Set<string>): Promise<Set<string>> {
  const locked = new Set([...filters].filter((name) => /crypt|sops|secret|^age$/i.test(name)));
  if (locked.size === 0) return locked;
  for (const key of fieldsOf(await gitIn(folder, ['config', '-z', '--list', '--name-only'], withPaths())))
    locked.delete(/^filter\.(.+)\.(clean|process)$/.exec(key)?.[1] ?? '');
  return locked;
}
