import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { LRUCache } from 'lru-cache';
import { filesAt, GITLINK, readBlobs, SYMLINK } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import { type Links, readLinks, resolveLinks } from './links.js';
import type { Files } from './places.js';

/** The commit that a candidate is judged against. What is protected is decided by it alone. */
export interface Base {
  files: Files;
  links: Links;
  /** Reads many files with one process, ahead of `text`. */
  load(paths: string[]): Promise<void>;
  /** A file's text with plain line endings, through any symlinks, or '' if there is no such file. */
  text(path: string): Promise<string>;
}

// Most of a night's candidates share a few bases.
const opened = new LRUCache<string, Base>({ max: 4, ttl: 30 * 60_000, ttlAutopurge: true });

/** `commit` is an object id. */
export async function openBase(repo: Repo, commit: string): Promise<Base> {
  const key = `${commit} ${repo.repo}`;
  const base = opened.get(key) ?? (await readBase(repo, commit));
  opened.set(key, base);
  return base;
}

async function readBase(repo: Repo, commit: string): Promise<Base> {
  const files = await filesAt(repo, commit);
  const links = await readLinks(repo, [...files.values()]);
  const texts = new Map<string, string>();
  const idOf = (path: string): string | undefined => {
    const entry = files.get(resolveLinks(links, path) ?? '');
    return entry && entry.mode !== GITLINK && entry.mode !== SYMLINK ? entry.id : undefined;
  };
  const load = async (paths: string[]): Promise<void> => {
    const ids = paths.flatMap((path) => idOf(path) ?? []).filter((id) => !texts.has(id));
    for (const [id, bytes] of await readBlobs(repo, ids))
      texts.set(id, legacyHookDecode(bytes).replaceAll('\r\n', '\n'));
  };
  const text = async (path: string): Promise<string> => {
    await load([path]);
    return texts.get(idOf(path) ?? '') ?? '';
  };
  return { files, links, load, text };
}
