import type { Profile } from '../home/profile.js';
import { scratchCommit, treeOf, writeCommit } from './commit.js';
import { type Merged, mergeTrees } from './merge.js';
import { overlay } from './overlay.js';
import type { Origin } from './remote.js';
import { git, type Repo } from './run.js';

export interface MoveOrder {
  head: string;
  onto: string;
  /** These commits stay behind, with their history and their changes. */
  leave: string[];
  /** Commits whose files may not come along as copies either. By default, those that it was built on. */
  withdrawn?: string[];
}

/** After a conflict there is no commit, and `tree` has those files as `onto` has them, so it holds nothing left behind. */
export type Moved = { head: string; tree: string } | { conflicts: string[]; tree: string };

type Identity = Pick<Origin, 'author' | 'sign'>;

interface Commit {
  id: string;
  parents: string[];
  name: string;
  email: string;
  date: string;
  message: string;
}

// A message is an argument, which has a limit. The last trailers are the ones that count.
const MAX_MESSAGE = 30_000;

/**
 * A branch's own commits on another base, with their authors and messages. It needs no checkout and moves no ref.
 * Where the commits apply only as a whole, as after a merge that resolved a conflict, the rest become one commit.
 */
export async function moveCommits(profile: Profile, identity: Identity, order: MoveOrder): Promise<Moved> {
  const { commits, leftBehind, whole } = await survey(profile, order);
  if (whole.conflicts.length > 0) return whole;

  let moved = { head: order.onto, tree: await treeOf(profile, order.onto) };
  const add = async (tree: string, commit: Commit): Promise<void> => {
    if (tree === moved.tree) return;
    const author = { GIT_AUTHOR_NAME: commit.name, GIT_AUTHOR_EMAIL: commit.email, GIT_AUTHOR_DATE: commit.date };
    const draft = { tree, parents: [moved.head], message: commit.message.slice(-MAX_MESSAGE) };
    const written = await writeCommit({ ...profile, env: { ...profile.env, ...author } }, identity, draft);
    moved = { head: written.commit, tree };
  };
  const plain = commits.filter(({ parents }) => parents.length <= 1);
  let applied = 0;
  for (const commit of plain) {
    if (commit.parents.length === 0) break;
    const next = await applyChanges(profile, { tree: moved.tree, from: commit.parents, to: commit.id, leftBehind });
    if (next.conflicts.length > 0) break;
    await add(next.tree, commit);
    applied++;
  }
  const [first, ...others] = applied < plain.length ? plain.slice(applied) : commits.slice(-1);
  if (first) await add(whole.tree, asOne(first, others));
  return moved;
}

/** The tree that a move would end with. */
export const moveChanges = async (profile: Profile, order: MoveOrder): Promise<Merged> =>
  (await survey(profile, order)).whole;

async function survey(
  profile: Profile,
  order: MoveOrder,
): Promise<{ commits: Commit[]; leftBehind: Set<string>; whole: Merged }> {
  const [commits, tree] = await Promise.all([ownCommits(profile, order), treeOf(profile, order.onto)]);
  if (commits.length === 0) return { commits, leftBehind: new Set(), whole: { tree, conflicts: [] } };
  const own = new Set(commits.map(({ id }) => id));
  const oldBases = [...new Set(commits.flatMap(({ parents }) => parents))].filter((parent) => !own.has(parent));
  const leftBehind = await blobsBeyond(profile, order.onto, order.withdrawn ?? oldBases);
  return {
    commits,
    leftBehind,
    whole: await applyChanges(profile, { tree, from: oldBases, to: order.head, leftBehind }),
  };
}

/** Applies to `tree` what changed between the commits `from` and `to`. A file that conflicts stays as it was. */
async function applyChanges(
  profile: Profile,
  { tree, from, to, leftBehind }: { tree: string; from: string[]; to: string; leftBehind: Set<string> },
): Promise<Merged> {
  const merged = await mergeTrees(profile, await scratchCommit(profile, tree, from), to);
  const conflicts = new Set(merged.conflicts);
  // A copy of a file that stays behind would merge cleanly.
  const refused = (await changesBetween(profile, tree, merged.tree)).filter(
    ({ path, after }) => conflicts.has(path) || leftBehind.has(after),
  );
  if (refused.length === 0) return merged;
  const result = { tree: merged.tree, commit: await scratchCommit(profile, merged.tree, []) };
  const asBefore = refused.map(({ path, mode, before }) =>
    isAbsent(before) ? { path } : { path, mode, blob: before },
  );
  return {
    tree: (await overlay(profile, result, asBefore)).tree,
    conflicts: [...new Set([...conflicts, ...refused.map(({ path }) => path)])],
  };
}

/** The commits that a move takes along, oldest first. */
export async function ownCommits(repo: Repo, { head, onto, leave }: MoveOrder): Promise<Commit[]> {
  const flags = ['--reverse', '--topo-order', '--no-show-signature', '--encoding=UTF-8', '--date=raw', '-z'];
  const input = [head, ...[onto, ...leave].map((commit) => `^${commit}`), ''].join('\n');
  const log = await git(repo, ['log', ...flags, '--format=%H%n%P%n%an%n%ae%n%ad%n%B', '--stdin'], { input });
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [id = '', parents = '', name = '', email = '', date = '', ...lines] = entry.split('\n');
      return { id, parents: parents.split(' ').filter(Boolean), name, email, date, message: lines.join('\n').trim() };
    });
}

function asOne(first: Commit, others: Commit[]): Commit {
  const authors = others.filter(({ email }) => email !== first.email);
  const credits = new Set(authors.map(({ name, email }) => `Co-authored-by: ${name} <${email}>`));
  const messages = [first, ...others].map(({ message }) => message).join('\n\n');
  return { ...first, message: [messages, ...credits].join('\n') };
}

/** The contents that these commits have where `onto` has others or none. An empty file tells nothing. */
async function blobsBeyond(repo: Repo, onto: string, commits: string[]): Promise<Set<string>> {
  const blobs = new Set<string>();
  for (const commit of commits) {
    const changes = await changesBetween(repo, onto, commit);
    const elsewhere = new Set(changes.map(({ before }) => before));
    for (const { after } of changes) if (!isAbsent(after) && !elsewhere.has(after)) blobs.add(after);
  }
  blobs.delete(await git(repo, ['hash-object', '--stdin'], { input: '' }));
  return blobs;
}

export const changedPaths = async (repo: Repo, from: string, to: string): Promise<string[]> =>
  (await changesBetween(repo, from, to)).map(({ path }) => path);

/** `mode` is the file's before the change. */
async function changesBetween(
  repo: Repo,
  from: string,
  to: string,
): Promise<{ path: string; mode: string; before: string; after: string }[]> {
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to];
  const fields = (await git(repo, args)).split('\0');
  return Array.from({ length: Math.floor(fields.length / 2) }, (_, at) => {
    const [mode = '', , before = '', after = ''] = (fields[2 * at] ?? '').slice(1).split(' ');
    return { path: fields[2 * at + 1] ?? '', mode, before, after };
  });
}

const isAbsent = (blob: string): boolean => /^0+$/.test(blob);
