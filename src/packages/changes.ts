import { posix } from 'node:path';
import { isFixture } from '../boundary/places.js';
import type { Ecosystem } from '../domain/packages.js';
import { changesBetween, type Entry } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import { type Format, formatOf, readPackages } from './formats.js';
import { idOf, lacking, type Package } from './package.js';

/** A package that a diff adds, or moves to another version or source. */
export interface PackageChange extends Package {
  ecosystem: Ecosystem;
  file: string;
  /** The versions that it takes the place of. */
  from?: string;
  /** A manifest names it. */
  isDirect: boolean;
  /** Its version is no range. */
  isPinned: boolean;
  /** A lockfile names it. */
  isLocked: boolean;
}

/** A lockfile has the last word on what it names. The project's own packages are left out. */
export async function packageChanges(
  repo: Repo,
  base: string,
  head: string,
): Promise<{ changes: PackageChange[]; unread: string[] }> {
  const unread: string[] = [];
  const read = async (entry: Entry | undefined): Promise<Package[]> => {
    const reading = entry && (await readPackages(repo, entry));
    if (reading && 'unread' in reading) unread.push(`${entry.path}: ${reading.unread}`);
    return reading && 'packages' in reading ? reading.packages.filter(({ path }) => path === undefined) : [];
  };
  const files: (Format & { path: string; before: Package[]; after: Package[] })[] = [];
  for (const { path, before, after } of await changesBetween(repo, base, head)) {
    if (!after || isFixture(path)) continue;
    const format = formatOf(path);
    if (format) files.push({ ...format, path, before: await read(before), after: await read(after) });
    else if (OTHER_LOCKFILE.test(posix.basename(path))) unread.push(`${path}: its format is not known`);
  }
  const namesIn = (some: typeof files): Set<string> =>
    new Set(some.flatMap(({ ecosystem, after }) => after.map(({ name }) => `${ecosystem} ${name}`)));
  const locked = namesIn(files.filter(({ isLockfile }) => isLockfile));
  const direct = namesIn(files.filter(({ isLockfile }) => !isLockfile));
  const changes = files.flatMap(({ ecosystem, isLockfile = false, path: file, before, after }) => {
    const gone = lacking(before, after);
    return lacking(after, before)
      .filter(({ name }) => isLockfile || !locked.has(`${ecosystem} ${name}`))
      .map((added): PackageChange => {
        const replaced = gone.filter(({ name }) => name === added.name).map(({ version }) => version);
        const from = [...new Set(replaced)].join(', ') || undefined;
        const isPinned = isLockfile || (ecosystem !== 'cargo' && /^v?\d+\.\d[\w.+!-]*$/.test(added.version));
        return {
          ...added,
          ecosystem,
          file,
          from,
          isPinned,
          isDirect: direct.has(`${ecosystem} ${added.name}`),
          isLocked: isLockfile,
        };
      });
  });
  return { changes: [...new Map(changes.map((each) => [each.ecosystem + idOf(each), each])).values()], unread };
}

const OTHER_LOCKFILE = /\.(lockb?|lockfile)$|[-.]lock\.(json|ya?ml)$/i;
