import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Violation } from '../domain/evidence.js';
import { type Change, foundAt, GITLINK, readBlobs } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import type { Finder, Secret } from '../secrets/find.js';
import type { Content } from './contents.js';
import type { Files } from './places.js';
import { show } from './places.js';

interface Diff {
  base: string;
  files: Files;
  changes: Change[];
  contents: Content[];
  message: string;
}

// Searching the base takes time for each string. Any beyond these count as new.
const MAX_LOOKUPS = 500;

/** The secrets that a candidate adds, in its files, their names or its message. One violation for each place. */
export async function leaks(
  repo: Repo,
  find: Finder,
  { base, files, changes, contents, message }: Diff,
): Promise<Violation[]> {
  const places = [
    { path: 'commit message', where: 'The commit message', secrets: find(message) },
    ...changes
      .filter(({ status }) => status === 'added' || status === 'renamed')
      .map(({ path }) => ({ path, where: `The name ${show(path)}`, secrets: find(path) })),
    ...contents.map(({ path, bytes }) => ({ path, where: show(path), secrets: secretsIn(find, bytes) })),
  ].filter(({ secrets }) => secrets.length > 0);
  if (places.length === 0) return [];

  const suspects = new Set(places.map(({ path }) => path));
  const earlier = changes.flatMap(({ path, before }) =>
    before && before.mode !== GITLINK ? [{ path, id: before.id }] : [],
  );
  const own = new Set(earlier.filter(({ path }) => suspects.has(path)).map(({ id }) => id));
  // The search below cannot see into UTF-16, so changed files with NULs are read too.
  const ids = earlier.map(({ id }) => id);
  const earlierBlobs = [...(await readBlobs(repo, ids))].filter(([id, bytes]) => own.has(id) || bytes.includes(0));
  const old = new Set([
    ...partsOf(find([...files.keys()].join('\n'))),
    ...earlierBlobs.flatMap(([, bytes]) => partsOf(secretsIn(find, bytes))),
  ]);
  const unseen = new Set(places.flatMap(({ secrets }) => partsOf(secrets)).filter((part) => !old.has(part)));
  for (const part of await foundAt(repo, base, [...unseen].slice(0, MAX_LOOKUPS))) old.add(part);

  return places.flatMap(({ path, where, secrets }) => {
    const names = new Set(secrets.filter(({ parts }) => !parts.every((part) => old.has(part))).map(({ name }) => name));
    const text = `${where} holds a secret: ${[...names].slice(0, 5).join(', ')}.`;
    return names.size > 0 ? [{ kind: 'secret', path, text }] : [];
  });
}

const partsOf = (secrets: Secret[]): string[] => secrets.flatMap(({ parts }) => parts);

/** A UTF-16 byte order mark may be true or a disguise, so such a file is read both ways. */
function secretsIn(find: Finder, bytes: Buffer): Secret[] {
  const marked = /^(fffe|feff)/.test(bytes.toString('hex', 0, 2));
  return [...find(bytes.toString()), ...(marked ? find(legacyHookDecode(bytes)) : [])];
}
