import { join, posix } from 'node:path';
import { z } from 'zod';
import { scratchCommit } from '../git/commit.js';
import { filesAt, readBlobs } from '../git/diff.js';
import { type Conflict, type Merge, mergeTrees } from '../git/merge.js';
import { overlay, type Snapshot } from '../git/overlay.js';
import { git } from '../git/run.js';
import { digest } from '../home/digest.js';
import { readNote, writeNote } from '../home/note.js';
import { repoDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { attempt } from '../project/ecosystems/ecosystem.js';
import { formatOf } from './formats.js';
import { mapSides, mergeJson, mergeLines, type Sides } from './merge-text.js';
import { lacking, type Package, type Reading } from './package.js';
import { managerOf, relock } from './relock.js';

type Texts = Record<string, string>;

/**
 * Git's merge, where conflicts among dependencies are settled by the package manager. If that fails, they stand.
 * The jobs' ids start with `jobPrefix`.
 */
export const mergingPackages =
  (profile: Profile, jobPrefix: string): Merge =>
  async (ours, theirs, squashed) => {
    const plain = await mergeTrees(profile, ours, theirs, squashed);
    const conflicts = plain.files.filter(({ path }) => formatOf(path));
    if (conflicts.length === 0) return plain;
    const onto = { tree: plain.tree, commit: await scratchCommit(profile, plain.tree, [ours]) };
    const settled = await settleOnce(profile, jobPrefix, onto, conflicts);
    if ('failure' in settled) return { ...plain, notRelocked: settled.failure };
    const relocked = conflicts.map(({ path }) => path);
    return {
      tree: (await withTexts(profile, onto, settled.texts)).tree,
      conflicts: plain.conflicts.filter((path) => !relocked.includes(path)),
      relocked,
    };
  };

type Settled = { texts: Texts } | { failure: string };

/** The result is kept, so that `land` merges the very tree that was rehearsed, whichever side is called ours. */
async function settleOnce(profile: Profile, id: string, onto: Snapshot, conflicts: Conflict[]): Promise<Settled> {
  const files = [...(await filesAt(profile, onto.commit)).values()].filter(({ path }) => formatOf(path));
  const key = digest(
    conflicts.map(({ path, base, ours, theirs }) => [path, base, [ours, theirs].sort()]),
    files.filter(({ path }) => !conflicts.some((conflict) => conflict.path === path)),
  );
  const note = join(repoDir(profile), 'caches', 'merged-packages', `${key}.json`);
  const known = await readNote(note, z.record(z.string(), z.string()));
  if (known) return { texts: known };
  const lockfiles = files.map(({ path }) => path).filter((path) => conflicts.some((each) => locks(path, each.path)));
  const settled = await settle(profile, id, onto, conflicts, lockfiles);
  if ('texts' in settled) await writeNote(note, settled.texts);
  return settled;
}

/** Whether a file is that one's lockfile, or that lockfile itself. A workspace's lies above its members. */
function locks(lockfile: string, path: string): boolean {
  const format = formatOf(path);
  if (!managerOf(lockfile) || format?.isLockfile) return lockfile === path;
  const folder = posix.dirname(lockfile);
  return formatOf(lockfile)?.ecosystem === format?.ecosystem && (folder === '.' || path.startsWith(`${folder}/`));
}

async function settle(
  profile: Profile,
  id: string,
  onto: Snapshot,
  conflicts: Conflict[],
  lockfiles: string[],
): Promise<Settled> {
  const ids = conflicts.flatMap(({ base, ours, theirs }) => [base ?? [], ours ?? [], theirs ?? []].flat());
  const blobs = await readBlobs(profile, ids);
  const gitsText = async (path: string): Promise<string> =>
    `${await git(profile, ['cat-file', 'blob', `${onto.tree}:${path}`])}\n`;
  const sides = new Map<string, Sides>();
  const start: Texts = {};
  for (const { path, base, ours, theirs } of conflicts) {
    if (!ours || !theirs) return { failure: `one side deletes ${path}` };
    const texts = mapSides({ base, ours, theirs }, (blob) => String(blobs.get(blob ?? '') ?? ''));
    sides.set(path, texts);
    const isLockfile = formatOf(path)?.isLockfile;
    const merge = managerOf(path)?.merge ?? (path.endsWith('.json') ? mergeJson : mergeLines);
    const marked = await gitsText(path);
    const text = attempt(() => merge(texts, marked));
    const failure = text === undefined ? `${path} cannot be read` : !isLockfile && manifestFault(path, texts, text);
    if (failure) return { failure };
    start[path] = text ?? '';
  }
  const managed = lockfiles.filter(managerOf);
  const written =
    managed.length > 0 ? await relock(profile, id, (await withTexts(profile, onto, start)).commit, managed) : undefined;
  if (written && 'failure' in written) return written;
  const texts = { ...start, ...written?.texts };
  for (const [path, text] of Object.entries(texts)) {
    // The package manager may also write a file that git merged by itself.
    const merged = sides.has(path) ? '' : await gitsText(path);
    const failure = packagesFault(path, sides.get(path) ?? { base: '', ours: merged, theirs: merged }, text);
    if (failure) return { failure };
  }
  return { texts };
}

const withTexts = (profile: Profile, onto: Snapshot, texts: Texts): Promise<Snapshot> =>
  overlay(
    profile,
    onto,
    Object.entries(texts).map(([path, text]) => ({ path, text })),
  );

function readAll(path: string, sides: Sides, text: string): (Sides<Reading> & { merged: Reading }) | undefined {
  const read = (each: string): Reading => (each ? formatOf(path)?.read(each) : undefined) ?? { packages: [] };
  return attempt(() => ({ ...mapSides(sides, read), merged: read(text) }));
}

/** Whatever takes a choice is left to someone who can make it. */
function manifestFault(path: string, sides: Sides, text: string): string | undefined {
  const all = readAll(path, sides, text);
  if (!all) return `${path} does not merge line by line`;
  const rest = mapSides(all, (reading) => JSON.stringify(reading.rest));
  const expected = rest.ours === rest.base ? rest.theirs : rest.ours;
  if (![rest.base, expected].includes(rest.theirs) || JSON.stringify(all.merged.rest) !== expected)
    return `they differ in more of ${path} than its dependencies`;
  // Go takes the higher of two versions by itself.
  if (formatOf(path)?.ecosystem === 'go') return undefined;
  const ourChanges = changedNames(all.base.packages, all.ours.packages);
  const differences = changedNames(all.ours.packages, all.theirs.packages);
  const disputed = changedNames(all.base.packages, all.theirs.packages).find(
    (name) => ourChanges.includes(name) && differences.includes(name),
  );
  return disputed && `they want different versions of ${disputed}`;
}

/** The result holds no version that neither side's receipt has seen, and undoes neither side's bump. */
function packagesFault(path: string, sides: Sides, text: string): string | undefined {
  const all = readAll(path, sides, text);
  if (!all) return `the merged ${path} cannot be read`;
  const { base, ours, theirs } = mapSides(all, ({ packages }) => packages);
  const { packages: merged } = all.merged;
  const [unseen] = lacking(merged, [...ours, ...theirs]);
  if (unseen) return `the merge would bring in ${unseen.name} ${unseen.version}, which neither has`;
  const lostFrom = (side: Package[], other: Package[]): Package[] => {
    const shared = changedNames(base, other);
    const isNeeded = (name: string): boolean =>
      !formatOf(path)?.isLockfile || merged.some((each) => each.name === name);
    return lacking(side, [...base, ...merged]).filter(({ name }) => !shared.includes(name) && isNeeded(name));
  };
  const [lost] = [...lostFrom(ours, theirs), ...lostFrom(theirs, ours)];
  return lost && `the merge would lose ${lost.name} ${lost.version}`;
}

const changedNames = (before: Package[], after: Package[]): string[] =>
  [...lacking(before, after), ...lacking(after, before)].map(({ name }) => name);
