import type { Violation } from '../domain/evidence.js';
import { blobSizes, type Change, GITLINK, readBlobs } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import type { Files } from './places.js';
import { show } from './places.js';

const MB = 1024 * 1024;
// GitHub warns at 50 MB and refuses 100.
const MAX_FILE_MB = 50;
const MAX_TOTAL_MB = 200;

/** A file whose content the base does not have under any name. */
export interface Content {
  path: string;
  bytes: Buffer;
  /** Reads its earlier version, which is seldom needed. */
  earlier(): Promise<Buffer>;
}

/** The new content of a diff. What is too large is a violation, and is not read. */
export async function readContents(
  repo: Repo,
  base: Files,
  changes: Change[],
): Promise<{ contents: Content[]; oversized: Violation[] }> {
  const known = new Set([...base.values()].map(({ id }) => id));
  const fresh = changes.flatMap(({ before, after }) =>
    after && after.mode !== GITLINK && !known.has(after.id)
      ? [{ ...after, was: before && before.mode !== GITLINK ? [before.id] : [] }]
      : [],
  );
  const idsOf = (files: { id: string }[]): string[] => files.map(({ id }) => id);
  const sizes = await blobSizes(repo, idsOf(fresh));
  const megabytes = ({ id }: { id: string }): number => (sizes.get(id) ?? 0) / MB;
  const oversized = fresh
    .filter((file) => megabytes(file) > MAX_FILE_MB)
    .map((file) =>
      tooLarge(file.path, `${show(file.path)} holds ${Math.ceil(megabytes(file))} MB`, `${MAX_FILE_MB} MB`),
    );
  const small = fresh.filter((file) => megabytes(file) <= MAX_FILE_MB);
  const total = small.reduce((sum, file) => sum + megabytes(file), 0);
  if (total > MAX_TOTAL_MB)
    return {
      contents: [],
      oversized: [...oversized, tooLarge('.', `The changed files hold ${Math.ceil(total)} MB`, `${MAX_TOTAL_MB} MB`)],
    };
  const blobs = await readBlobs(repo, idsOf(small));
  const contents = small.map(({ path, id, was }) => ({
    path,
    bytes: blobs.get(id) ?? Buffer.alloc(0),
    earlier: async () => Buffer.concat([...(await readBlobs(repo, was)).values()]),
  }));
  return { contents, oversized };
}

export const tooLarge = (path: string, fact: string, limit: string): Violation => ({
  kind: 'size',
  path,
  text: `${fact}, and the limit is ${limit}.`,
});
