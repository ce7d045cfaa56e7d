import pLimit from 'p-limit';
import { isFixture } from '../boundary/places.js';
import type { Ecosystem } from '../domain/packages.js';
import { type Entry, filesAt } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import { formatOf, readPackages } from './formats.js';
import type { Package } from './package.js';

/** All that a commit's manifests and lockfiles name, with the project's own packages. */
export async function packagesUsed(repo: Repo, commit: string, ecosystem: Ecosystem): Promise<Package[]> {
  const files = [...(await filesAt(repo, commit)).values()].filter(
    ({ path }) => formatOf(path)?.ecosystem === ecosystem && !isFixture(path),
  );
  const limit = pLimit(4);
  return (await Promise.all(files.map((file) => limit(namedIn, repo, file)))).flat();
}

async function namedIn(repo: Repo, file: Entry): Promise<Package[]> {
  const reading = await readPackages(repo, file);
  // Such a file vouches for no host.
  if ('unread' in reading) return [];
  const { name, packages } = reading;
  return name ? [{ name, version: '', path: file.path }, ...packages] : packages;
}
