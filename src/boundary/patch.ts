import { isUtf8 } from 'node:buffer';
import type { Violation } from '../domain/evidence.js';
import { blobSizes, type Change, GITLINK, patchesOf } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import type { Finder } from '../secrets/find.js';

const MAX_PATCH_BYTES = 48 * 1024;
const MAX_FILE_BYTES = 5 * 1024 * 1024;

interface Range {
  base: string;
  head: string;
  changes: Change[];
}

/**
 * The patch of the protected changes. A file is in it whole or not at all, so that it always applies, and the
 * violation of a file that is left out says so.
 */
export async function withPatch(
  repo: Repo,
  find: Finder,
  { base, head, changes }: Range,
  violations: Violation[],
): Promise<{ violations: Violation[]; patch?: string }> {
  const wanted = new Set(violations.filter(({ kind }) => kind === 'protected').map(({ path }) => path));
  const unsafe = new Set(['.', ...violations.filter(({ kind }) => kind !== 'protected').map(({ path }) => path)]);
  const entries = changes
    .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    .filter(({ path }) => wanted.has(path));
  const sizes = await blobSizes(
    repo,
    entries.filter(({ mode }) => mode !== GITLINK).map(({ id }) => id),
  );
  for (const { path, id } of entries)
    if ((sizes.get(id) ?? Number.POSITIVE_INFINITY) > MAX_FILE_BYTES) unsafe.add(path);
  const patches = await patchesOf(
    repo,
    base,
    head,
    [...wanted].filter((path) => !unsafe.has(path)),
  );

  // The smallest go first, so that a lockfile never crowds out its manifest.
  const kept = new Set<string>();
  let room = MAX_PATCH_BYTES;
  for (const [path, bytes] of [...patches].sort(([, a], [, b]) => a.length - b.length)) {
    if (bytes.length > room || !isUtf8(bytes) || bytes.includes(0) || find(bytes.toString()).length > 0) continue;
    room -= bytes.length;
    kept.add(path);
  }
  return {
    patch: [...patches].flatMap(([path, bytes]) => (kept.has(path) ? [bytes.toString()] : [])).join('') || undefined,
    violations: violations.map((violation) =>
      violation.kind !== 'protected' || kept.has(violation.path)
        ? violation
        : {
            ...violation,
            text: `${violation.text.slice(0, -1)}; the patch leaves it out, as it is too large, not plain text or unsafe to show.`,
          },
    ),
  };
}
