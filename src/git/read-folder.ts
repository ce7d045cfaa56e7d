import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { LeftOut } from '../domain/left-out.js';
import { GITLINK } from './diff.js';
import { fieldsOf, parentsOf, toText, withPaths } from './disk.js';
import { AS_RECORDED, clearMarks, type Entries, isSparse, readIndex, setEntries } from './index-file.js';
import { type Foreign, type Survey, surveyFiles } from './new-files.js';
import { type Folder, fileSystemOf, gitIn } from './settings.js';
import { stageFiles, type Views } from './stage.js';

export interface Reading {
  tree: string;
  leftOut: LeftOut[];
  /** The ignored files that are neither work nor a tool's output, as paths in bytes. */
  ignored: string[];
  submodules: string[];
}

/** A folder's files as a tree, and what that tree lacks. Submodules are not entered, and the index is left alone. */
export async function readFolder(folder: Folder, foreign: Foreign): Promise<Reading> {
  const scratch = await mkdtemp(join(dirname(folder.index), 'snapshot-'));
  try {
    const views = await makeViews(folder, scratch);
    const { draft } = views;
    const before = await readIndex(draft);
    const survey = await surveyFiles(draft, views.plain, before, foreign);
    const own = [...before].filter(([path, { mode }]) => mode !== GITLINK && !foreign.copies.has(path));
    const unreadable = new Set(survey.unreadable);
    const isHidden = (path: string): boolean => ['', ...parentsOf(path)].some((parent) => unreadable.has(parent));
    const missing = own.filter(([path, entry]) => !survey.present.has(path) && !isSparse(entry) && !isHidden(path));
    const spelling = respell(
      folder,
      before,
      survey,
      missing.map(([path]) => path),
    );
    const present = own.filter(([path]) => survey.present.has(path) || spelling.present.has(path));

    await clearMarks(draft, present);
    const compare = ['diff-files', '-z', '--name-only', '--ignore-submodules=all'];
    const touched = new Set(fieldsOf(await gitIn(draft, compare, { ...withPaths(), config: AS_RECORDED })));
    const gone = spelling.deleted.map((path): [string, undefined] => [path, undefined]);
    await setEntries(draft, gone, own[0]?.[1].id ?? '');
    const edited = present.map(([path]) => path).filter((path) => touched.has(path));
    const refused = await stageFiles(views, before, [...edited, ...spelling.added]);
    return {
      tree: await gitIn(draft, ['write-tree']),
      leftOut: [...survey.leftOut, ...refused]
        .map(({ path, why }) => ({ path: toText(path), why }))
        .sort((a, b) => (a.path < b.path ? -1 : 1)),
      ignored: survey.ignored.sort(),
      submodules: [...before].filter(([, { mode }]) => mode === GITLINK).map(([path]) => toText(path)),
    };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function makeViews(folder: Folder, scratch: string): Promise<Views> {
  const [draft, original] = ['draft', 'original'].map((name) => ({ ...folder, index: join(scratch, name) })) as [
    Folder,
    Folder,
  ];
  await Promise.all([
    // By the index's own time git tells which files may have changed within the second that it was written.
    ...[draft, original].map(({ index }) => cp(folder.index, index, { preserveTimestamps: true })),
    ...['objects', 'refs'].map((name) => mkdir(join(scratch, name))),
    writeFile(join(scratch, 'HEAD'), 'ref: refs/heads/none\n'),
  ]);
  return { draft, original, plain: { ...folder, gitDir: scratch, index: join(scratch, 'none') } };
}

/** Where the file system ignores case, a tracked file can be listed under another spelling. Only a new name is a move. */
function respell({ dir }: Folder, tracked: Entries, { present, added }: Survey, missing: string[]) {
  const result = { present: new Set<string>(), added, deleted: missing };
  if (!fileSystemOf(dir).foldsCase || missing.length === 0) return result;
  const caseless = (path: string): string => toText(path).normalize().toLowerCase();
  const nameOf = (path: string): string => toText(path.slice(path.lastIndexOf('/') + 1)).normalize();
  const listed = new Map([...present, ...added].map((path) => [caseless(path), path]));
  const [aliases, deleted] = [new Set<string>(), [] as string[]];
  for (const path of missing) {
    const other = listed.get(caseless(path));
    // Two tracked names share one file, and the edits go to the one that is listed.
    if (other !== undefined && tracked.has(other)) continue;
    if (other === undefined || nameOf(other) !== nameOf(path)) deleted.push(path);
    else {
      result.present.add(path);
      aliases.add(other);
    }
  }
  return { ...result, added: added.filter((path) => !aliases.has(path)), deleted };
}
