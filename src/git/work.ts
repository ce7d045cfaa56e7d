import parseDiff from 'parse-diff';
import { changesBetween } from './diff.js';
import { existingCommits } from './history.js';
import { git, isAncestor, type Repo, resolveCommit } from './run.js';

/** `absent`: the changes never reached that history. `reverted`: they did, and all of them were taken back. */
export type Fate = { is: 'present' | 'absent' } | { is: 'reverted'; by?: string };

/** For each line of each file, how many copies a commit adds or, below 0, removes. */
type Lines = Map<string, number>;

interface Commit {
  id: string;
  message: string;
  lines: Lines;
}

// A sample of this many tells as much, and fits on a command line.
const MAX_PATHS = 200;

/** What has become of some commits' changes at `tip`. Later edits of the same lines leave them present. */
export async function fateOf(repo: Repo, oldestFirst: string[], tip: string): Promise<Fate> {
  const [oldest, newest] = [oldestFirst[0], oldestFirst.at(-1)];
  if (!oldest || !newest) return { is: 'absent' };
  const originals = await originalsOf(repo, oldestFirst);
  const paths = [...originals.keys()];
  if (paths.length === 0) return { is: 'absent' };
  const own = await readCommits(repo, oldestFirst, paths);
  const whole = sum(own);
  if (whole.size === 0) return { is: 'absent' };

  const range = ['--no-merges', '--full-history', '--topo-order', '--reverse', tip, `^${oldest}`];
  const ids = await git(repo, ['--literal-pathspecs', 'rev-list', ...range, '--', ...paths]);
  const others = ids.split('\n').filter((id) => id && !oldestFirst.includes(id));
  const later = await readCommits(repo, others, paths);
  const by = await lastRevert(repo, own, later);
  // Only a commit's own rename counts, since other work may have added a file that looks the same.
  const unlessMoved = async (fate: Fate, commits: string[]): Promise<Fate> => {
    for (const id of commits) {
      const parent = await resolveCommit(repo, `${id}^`);
      const isMoved = (parent ? await changesBetween(repo, parent, id) : []).some(
        ({ status, before, path }) =>
          status === 'renamed' && paths.includes(before?.path ?? '') && !paths.includes(path),
      );
      if (isMoved) return { is: 'present' };
    }
    return fate;
  };
  if (by) return unlessMoved({ is: 'reverted', by }, [by]);

  // Other work shares a line or two with any change, such as a closing brace.
  const copied = [...whole].filter(([line, count]) => later.some(({ lines }) => count * (lines.get(line) ?? 0) > 0));
  if (copied.length * 2 <= whole.size && !(await isAncestor(repo, newest, tip))) return { is: 'absent' };
  if (!(await areAsTheyWere(repo, originals, tip))) return { is: 'present' };
  const removers = later.filter(({ lines }) => [...lines.values()].some((count) => count < 0));
  return unlessMoved(
    { is: 'reverted' },
    removers.map(({ id }) => id),
  );
}

/** The commit that took back the last of `own`, by undoing its lines or by naming it. A revert can be reverted. */
async function lastRevert(repo: Repo, own: Commit[], later: Commit[]): Promise<string | undefined> {
  const wholes = [{ lines: sum(own), commits: own }, ...own.map((commit) => ({ ...commit, commits: [commit] }))];
  const effects = new Map(own.map((commit) => [commit.id, { commits: [commit], applies: true }]));
  const standing = new Set(own);
  let by: string | undefined;
  for (const { id, message, lines } of later) {
    const undone = wholes.find((whole) => matches(lines, whole.lines, -1));
    const same = undone ?? wholes.find((whole) => matches(lines, whole.lines, 1));
    const named = same ? [] : [...message.matchAll(/This reverts commit ([0-9a-f]{40,64})/g)].map(([, other]) => other);
    const found = same ? [{ commits: same.commits, applies: !undone }] : [];
    for (const other of await (named.length > 0 ? existingCommits(repo, named) : [])) {
      const { commits, applies } = effects.get(other) ?? { commits: await mergedBy(repo, other, own), applies: true };
      found.push({ commits, applies: !applies });
    }
    for (const effect of found) {
      effects.set(id, effect);
      for (const commit of effect.commits) effect.applies ? standing.add(commit) : standing.delete(commit);
    }
    by = standing.size > 0 ? undefined : (by ?? id);
  }
  return by;
}

async function mergedBy(repo: Repo, merge: string, commits: Commit[]): Promise<Commit[]> {
  const brought = new Set((await git(repo, ['rev-list', `${merge}^-`, '--'])).split('\n'));
  return commits.filter(({ id }) => brought.has(id));
}

const matches = (lines: Lines, other: Lines, sign: number): boolean =>
  lines.size > 0 && lines.size === other.size && [...lines].every(([line, count]) => other.get(line) === sign * count);

function sum(commits: Commit[]): Lines {
  const total: Lines = new Map();
  for (const { lines } of commits) for (const [line, count] of lines) add(total, line, count);
  return total;
}

function add(lines: Lines, line: string, count: number): void {
  const total = (lines.get(line) ?? 0) + count;
  if (total === 0) lines.delete(line);
  else lines.set(line, total);
}

const DIFF = ['diff-tree', '--stdin', '-r', '--root', '--no-renames', '--no-ext-diff', '--no-textconv'];

/** The mode and id of each file before the commits first changed it; nothing for a file that they added. */
async function originalsOf(repo: Repo, commits: string[]): Promise<Map<string, string | undefined>> {
  const raw = await git(repo, [...DIFF, '-z', '--raw', '--no-commit-id'], { input: `${commits.join('\n')}\n` });
  const originals = new Map<string, string | undefined>();
  for (const [, mode, id, path = ''] of raw.matchAll(/:(\d+) \d+ (\w+) \w+ \w\0([^\0]+)\0/g)) {
    if (!originals.has(path) && originals.size < MAX_PATHS)
      originals.set(path, Number(mode) ? `${mode} ${id}` : undefined);
  }
  return originals;
}

async function areAsTheyWere(repo: Repo, originals: Map<string, string | undefined>, tip: string): Promise<boolean> {
  const listing = await git(repo, ['--literal-pathspecs', 'ls-tree', '-z', tip, '--', ...originals.keys()]);
  const now = new Map<string | undefined, string>();
  for (const [, mode, id, path] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)) now.set(path, `${mode} ${id}`);
  return [...originals].every(([path, original]) => now.get(path) === original);
}

/** Those of the commits that change the paths. */
async function readCommits(repo: Repo, ids: string[], paths: string[]): Promise<Commit[]> {
  if (ids.length === 0) return [];
  const args = [
    '--literal-pathspecs',
    ...DIFF,
    '--unified=0',
    '--full-index',
    '--format=%x00%H %B%x00',
    '--',
    ...paths,
  ];
  const output = await git(repo, args, { input: `${ids.join('\n')}\n`, encoding: 'latin1' });
  const [, ...parts] = output.split(/^\0([0-9a-f]{40,64}) ([^\0]*)\0/m);
  const commits: Commit[] = [];
  for (let at = 0; at < parts.length; at += 3) {
    commits.push({ id: parts[at] ?? '', message: parts[at + 1] ?? '', lines: linesOf(parts[at + 2] ?? '') });
  }
  return commits;
}

function linesOf(patch: string): Lines {
  const lines: Lines = new Map();
  for (const { from, to, deleted, chunks, index, oldMode, newMode } of parseDiff(patch)) {
    const name = deleted ? from : to;
    for (const { content } of chunks.flatMap(({ changes }) => changes)) {
      if (/^[-+]/.test(content)) add(lines, `${name}\n${content.slice(1)}`, content.startsWith('+') ? 1 : -1);
    }
    if (chunks.length > 0) continue;
    // A binary file, an empty one and a change of mode have no lines, so their ids or modes stand in.
    const [before, after] = index?.[0]?.split('..') ?? [oldMode, newMode];
    add(lines, `${name}\n${before}`, -1);
    add(lines, `${name}\n${after}`, 1);
  }
  return lines;
}
