import { type Change, type Entry, readBlobs, SYMLINK } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import { caseless } from './places.js';

/** Each symlink's target, by its folded path. */
export type Links = Map<string, string>;

export async function readLinks(repo: Repo, entries: Entry[]): Promise<Links> {
  const links = entries.filter(({ mode }) => mode === SYMLINK);
  const blobs = await readBlobs(
    repo,
    links.map(({ id }) => id),
  );
  return new Map(links.map(({ path, id }) => [caseless(path), String(blobs.get(id))]));
}

export async function linksAfter(repo: Repo, before: Links, changes: Change[]): Promise<Links> {
  const links = new Map(before);
  for (const change of changes) if (change.before?.mode === SYMLINK) links.delete(caseless(change.before.path));
  const entries = changes.flatMap(({ after }) => after ?? []);
  return new Map([...links, ...(await readLinks(repo, entries))]);
}

// As many as Linux follows.
const MAX_HOPS = 40;

/** Where a path leads, step by step as the system would go. Undefined if it leaves the repository or loops. */
export function resolveLinks(links: Links, path: string): string | undefined {
  const done: string[] = [];
  const todo = path.split('/').reverse();
  for (let hops = 0, step = todo.pop(); step !== undefined; step = todo.pop()) {
    if (step === '' || step === '.') continue;
    if (step === '..') {
      if (done.pop() === undefined) return undefined;
      continue;
    }
    const target = links.size === 0 ? undefined : links.get(caseless([...done, step].join('/')));
    if (target === undefined) done.push(step);
    else if (++hops > MAX_HOPS || /^([/\\]|[a-z]:[/\\])/i.test(target)) return undefined;
    else todo.push(...target.split('/').reverse());
  }
  return done.join('/') || '.';
}
