import { posix } from 'node:path';
import type { Change } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import { formatOf, readPackages } from '../packages/formats.js';
import type { Package } from '../packages/package.js';
import { type Files, isFixture, show } from './places.js';
import type { Protection } from './protection.js';
import { standIn } from './stand-ins.js';

/** For each changed manifest and lockfile: why it is more than a change of dependencies, or undefined if it is not. */
export type DependencyChanges = Map<string, string | undefined>;

export async function judgeDependencies(
  repo: Repo,
  base: Files,
  changes: Change[],
  protection: Protection,
): Promise<DependencyChanges> {
  const judged: DependencyChanges = new Map();
  for (const change of changes) {
    const { path } = change;
    // A manifest among vendored code or CI's actions is protected for where it lies.
    const inProtectedFolder = (): boolean => protection(posix.join(posix.dirname(path), 'file')) !== undefined;
    if (formatOf(path) && protection(path) && !inProtectedFolder()) judged.set(path, await excess(repo, base, change));
  }
  return judged;
}

async function excess(repo: Repo, base: Files, { status, path, before, after }: Change): Promise<string | undefined> {
  const isNewLockfile = status === 'added' && formatOf(path)?.isLockfile;
  if (!after || !(isNewLockfile || (status === 'modified' && before?.mode === after.mode)))
    return 'only edits of manifests and lockfiles are changes of dependencies';
  const rival = isNewLockfile && lockfileBeside(base, path);
  if (rival) return `the project locks its dependencies in ${show(rival)}`;

  const was = before ? await readPackages(repo, before) : { packages: [] };
  const is = await readPackages(repo, after);
  if ('unread' in was) return `the base's version cannot be read: ${was.unread}`;
  if ('unread' in is) return `it cannot be read: ${is.unread}`;
  if (JSON.stringify(was.rest) !== JSON.stringify(is.rest)) return 'more than its dependency sections changed';
  // Otherwise a task could put code of its own in the place of the test runner.
  for (const local of is.packages.filter((each) => each.path !== undefined)) {
    const isOld = was.packages.some((old) => old.name === local.name && old.path === local.path);
    if (!isOld && !(await isOwnPackage(repo, base, path, local)))
      return `it takes ${show(local.name)} from ${show(local.path ?? '')}, which is no package of the project's`;
  }
  return standIn(was.packages, is.packages, formatOf(path)?.isLockfile);
}

const lockfileBeside = (base: Files, path: string): string | undefined =>
  besides(base, path, posix.dirname(path)).find((other) => formatOf(other)?.isLockfile && !other.endsWith('.sum'));

/** Whether the base has a package of that name in that folder. */
async function isOwnPackage(repo: Repo, base: Files, namedIn: string, { name, path = '' }: Package): Promise<boolean> {
  if (posix.isAbsolute(path)) return false;
  const folder = posix.join(posix.dirname(namedIn), path, '.');
  for (const manifest of besides(base, namedIn, folder).filter((file) => !isFixture(file))) {
    const entry = base.get(manifest);
    const reading = entry && !formatOf(manifest)?.isLockfile && (await readPackages(repo, entry));
    if (reading && 'packages' in reading && reading.name === name) return true;
  }
  return false;
}

/** The files in a folder that belong to the same package managers as `like`. */
const besides = (base: Files, like: string, folder: string): string[] =>
  [...base.keys()].filter(
    (path) => posix.dirname(path) === folder && formatOf(path)?.ecosystem === formatOf(like)?.ecosystem,
  );
