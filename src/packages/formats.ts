import { posix } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { LRUCache } from 'lru-cache';
import { ZodError } from 'zod';
import type { Ecosystem } from '../domain/packages.js';
import { messageOf } from '../domain/refusal.js';
import { blobSizes, type Entry, readBlobs } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import { cargoLock, cargoToml } from './cargo.js';
import { goMod, goSum } from './go.js';
import { pom } from './maven.js';
import { bunLock, packageLock, pnpmLock, yarnLock } from './npm-locks.js';
import { packageJson, pnpmWorkspace } from './npm-manifests.js';
import type { Reader, Reading } from './package.js';
import { poetryLock, pyproject, requirements, uvLock } from './python.js';
import { gemfile, gemfileLock } from './ruby.js';

export interface Format {
  ecosystem: Ecosystem;
  isLockfile?: boolean;
  read: Reader;
}

const FORMATS = new Map<string, Format>([
  ['package.json', { ecosystem: 'npm', read: packageJson }],
  ['pnpm-workspace.yaml', { ecosystem: 'npm', read: pnpmWorkspace }],
  ['package-lock.json', { ecosystem: 'npm', isLockfile: true, read: packageLock }],
  ['npm-shrinkwrap.json', { ecosystem: 'npm', isLockfile: true, read: packageLock }],
  ['pnpm-lock.yaml', { ecosystem: 'npm', isLockfile: true, read: pnpmLock }],
  ['yarn.lock', { ecosystem: 'npm', isLockfile: true, read: yarnLock }],
  ['bun.lock', { ecosystem: 'npm', isLockfile: true, read: bunLock }],
  ['pyproject.toml', { ecosystem: 'pypi', read: pyproject }],
  ['requirements.txt', { ecosystem: 'pypi', read: requirements }],
  ['uv.lock', { ecosystem: 'pypi', isLockfile: true, read: uvLock }],
  ['poetry.lock', { ecosystem: 'pypi', isLockfile: true, read: poetryLock }],
  ['Cargo.toml', { ecosystem: 'cargo', read: cargoToml }],
  ['Cargo.lock', { ecosystem: 'cargo', isLockfile: true, read: cargoLock }],
  ['go.mod', { ecosystem: 'go', read: goMod }],
  ['go.sum', { ecosystem: 'go', isLockfile: true, read: goSum }],
  ['go.work.sum', { ecosystem: 'go', isLockfile: true, read: goSum }],
  ['pom.xml', { ecosystem: 'maven', read: pom }],
  ['Gemfile', { ecosystem: 'gem', read: gemfile }],
  ['Gemfile.lock', { ecosystem: 'gem', isLockfile: true, read: gemfileLock }],
]);

const REQUIREMENTS = /(^|\/)(([^/]*[-_])?(requirements|constraints)([-_.][^/]*)?|requirements\/[^/]+)\.(txt|in)$/;

/** Undefined for a file that is no manifest or lockfile of a known package manager. */
export const formatOf = (path: string): Format | undefined =>
  FORMATS.get(REQUIREMENTS.test(path) ? 'requirements.txt' : posix.basename(path));

const MAX_BYTES = 20 * 1024 * 1024;

// A large lockfile takes seconds to parse, and is read for each candidate.
const readings = new LRUCache<string, Reading>({ max: 50, ttl: 30 * 60_000, ttlAutopurge: true });

/** What a manifest or lockfile of some commit says, or why that cannot be told. */
export async function readPackages(repo: Repo, { path, id, mode }: Entry): Promise<Reading | { unread: string }> {
  const format = formatOf(path);
  if (!format || !mode.startsWith('100')) return { unread: 'it is no plain manifest or lockfile' };
  const key = `${id} ${posix.basename(path)}`;
  const known = readings.get(key);
  if (known) return known;
  if (((await blobSizes(repo, [id])).get(id) ?? 0) > MAX_BYTES) return { unread: 'it is too large' };
  const text = legacyHookDecode((await readBlobs(repo, [id])).get(id) ?? Buffer.alloc(0));
  try {
    const reading = format.read(text);
    readings.set(key, reading);
    return reading;
  } catch (error) {
    if (error instanceof ZodError) return { unread: 'it does not have the shape of such a file' };
    return { unread: (messageOf(error).split('\n')[0] ?? '').slice(0, 200) };
  }
}
