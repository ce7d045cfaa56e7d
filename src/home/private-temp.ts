import { lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../domain/refusal.js';

/** The user's own folder for what holds a socket. Not below TMPDIR or the home, which may be too long for its path. */
export function privateTemp(): string {
  const root = join(realpathSync('/tmp'), `nightshift-jobs-${process.getuid?.()}`);
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const stats = lstatSync(root);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return root;
  throw new Refusal(`${root} is not a private folder of yours, so Nightshift cannot keep files there.`, 'Remove it.');
}
