import { fieldsOf, withPaths } from './disk.js';
import { type Folder, gitIn } from './settings.js';

/**
 * For commands that compare files with their entries and write none. The user's own git may have checked a file out
 * with CRLF, and recorded it so. A conversion by anyone else changes its size, and still shows.
 */
export const AS_RECORDED = ['core.autocrlf=true'];

export interface IndexEntry {
  mode: string;
  id: string;
  /** `H` for a plain entry, `S` for skip-worktree, `M` for a conflict; lower case for assume-unchanged. */
  tag: string;
}

/** By path, in bytes. */
export type Entries = Map<string, IndexEntry>;

export async function readIndex(folder: Folder): Promise<Entries> {
  const entries: Entries = new Map();
  for (const line of fieldsOf(await gitIn(folder, ['ls-files', '-z', '--stage', '-v'], withPaths()))) {
    const tab = line.indexOf('\t');
    const [tag = '', mode = '', id = ''] = line.slice(0, tab).split(' ');
    entries.set(line.slice(tab + 1), { tag, mode, id });
  }
  return entries;
}

export const isSparse = ({ tag }: IndexEntry): boolean => tag.toUpperCase() === 'S';

export const isSame = (a: IndexEntry | undefined, b: IndexEntry | undefined): boolean =>
  a?.id === b?.id && a?.mode === b?.mode;

/** Takes away the marks that have git overlook these entries' files. */
export async function clearMarks(folder: Folder, entries: [string, IndexEntry][]): Promise<void> {
  const marked = entries.filter(([, { tag }]) => /[hsS]/.test(tag)).map(([path]) => path);
  if (marked.length === 0) return;
  for (const flag of ['--no-assume-unchanged', '--no-skip-worktree'])
    await gitIn(folder, ['update-index', flag, '-z', '--stdin'], { ...withPaths(marked), config: AS_RECORDED });
}

/** Sets entries, and removes the paths that have none. */
export async function setEntries(folder: Folder, entries: [string, IndexEntry | undefined][], anyId: string) {
  if (entries.length === 0) return;
  const lines = entries.map(([path, entry]) => `${entry?.mode ?? 0} ${entry?.id ?? anyId}\t${path}`);
  await gitIn(folder, ['update-index', '-z', '--index-info'], withPaths(lines));
}
