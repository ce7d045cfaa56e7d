import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Project } from '../domain/evidence.js';
import { matcherOf } from '../shell/locate.js';
import type { Base } from './base.js';
import { resolveLinks } from './links.js';
import { installedFolders, matchFolders } from './manifests.js';
import { ANY_DEPTH, EVERYWHERE, type Names, OUTSIDE_SOURCE, PROJECT_TOP } from './names.js';
import { caseless, foldersOf, isFixture, isInSource, isProjectTop, show } from './places.js';
import { reachOf } from './scripts.js';
import { isTestFile } from './test-files.js';

/** What a path is, if a night may not change it: `a lockfile`. */
export type Protection = (path: string, isSubmodule?: boolean) => string | undefined;

/** `allowed` are lists of globs. A `!` takes away from its own list only. */
export async function protectionOf(
  base: Base,
  project: Project,
  doneCheck: string | undefined,
  allowed: string[][],
  env: Record<string, string> = {},
): Promise<Protection> {
  const reach = await reachOf(base, commandsIn(project), { doneCheck, env });
  const scripts = new Set([...reach.paths].map(caseless));
  const sourced = [...reach.sourced].map((glob) => matcherOf(caseless(glob)));
  const suspects = new Map(
    [...reach.suspects].map(([path, why]) => [caseless(path), `a file that the checks may run (${why})`]),
  );
  const isRun = (folded: string): boolean => scripts.has(folded) || sourced.some((matches) => matches(folded));
  const isInstalled = await installedFolders(base);
  const isInert = (path: string): boolean =>
    isFixture(path) &&
    !foldersOf(path).some((folder) => isFixture(`${folder}/`) && (reach.folders.has(folder) || isInstalled(folder)));
  const direct = (path: string): string | undefined =>
    everywhere(caseless(path)) ??
    (isInert(path) ? undefined : byName(base, path)) ??
    (isRun(caseless(path)) ? 'part of what the checks run' : suspects.get(caseless(path)));

  // Where a protected name is a symlink, what it points at is the real thing.
  const linked = new Map<string, string>();
  for (const link of base.links.keys()) {
    const [what, target] = [direct(link), resolveLinks(base.links, link)];
    if (what && target && target !== '.' && !link.includes('node_modules/')) linked.set(caseless(target), what);
  }

  const settings = [SETTINGS, caseless(resolveLinks(base.links, SETTINGS) ?? SETTINGS)];
  const matchers = allowed.map(matchFolders);
  const isAllowed = (path: string): boolean => matchers.some((matches) => matches(path));
  return (path, isSubmodule) => {
    const folded = caseless(path);
    if (settings.includes(folded)) return "Nightshift's settings";
    if (isAllowed(path) && posix.basename(folded) !== SETTINGS) return undefined;
    if (isSubmodule) return 'a submodule';
    return direct(path) ?? [folded, ...foldersOf(folded)].map((step) => linked.get(step)).find(Boolean);
  };
}

/** For the user: each script that could not be followed, and what is protected for that reason alone. */
export async function unfollowedIn(base: Base, project: Project, env: Record<string, string>): Promise<string[]> {
  const { suspects, paths } = await reachOf(base, commandsIn(project), { env });
  const extra = [...suspects].filter(([path]) => !paths.has(path));
  return [...new Set(extra.map(([, why]) => why))].map((reason) => {
    const files = extra.filter(([, why]) => why === reason).map(([path]) => show(path));
    const more = files.length > MAX_LISTED ? ` and ${files.length - MAX_LISTED} more` : '';
    return `Nightshift cannot tell all that the checks run: ${reason}. So no task may change ${files.slice(0, MAX_LISTED).join(', ')}${more}.`;
  });
}

const commandsIn = ({ setup, prepare, format, checks }: Project): string[] => [
  ...setup,
  ...prepare,
  ...format,
  // What Nightshift itself left to CI never runs here.
  ...checks.filter(({ why }) => !why).map(({ run }) => run),
];

const MAX_LISTED = 8;
const SETTINGS = 'nightshift.yaml';
const PROSE = /\.(md|mdx|rst|adoc|png|jpe?g|gif|svg)$/;

function byName({ files }: Base, path: string): string | undefined {
  const folded = caseless(path);
  const named = anyDepth(folded);
  if (named) return named;
  // Only its capitals tell Bazel's file from a script named build.
  if (/(^|\/)(BUILD|WORKSPACE|BUCK)$/.test(path)) return 'build configuration';
  if (/(^|\/)\.github(\/(?!issue_template\/)|$)/.test(folded) && !PROSE.test(folded)) return 'CI configuration';
  for (const step of [path, ...foldersOf(path).slice(0, -1)]) {
    const folder = posix.dirname(step);
    const rest = caseless(folder === '.' ? path : path.slice(folder.length + 1));
    const atTop = projectTop(rest);
    if (atTop && isProjectTop(files, folder)) return atTop;
    const outside = outsideSource(rest);
    const isOrdinary = step === path && (PROSE.test(rest) || /file\.(?!go$)([cm]?[jt]sx?|py|rb|rs)$/.test(rest));
    if (outside && !isOrdinary && !isInSource(files, step) && (isProjectTop(files, folder) || !isTestFile(step)))
      return outside;
  }
  return undefined;
}

const PARSING = { dot: true, fastpaths: false, maxLength: 1000 };

/** A folder's name also counts as a file's, since a symlink of that name acts as the folder. */
function matcher(names: Names, start: string): (folded: string) => string | undefined {
  const patterns = Object.entries(names).map(([what, list]) => {
    const sources = (list.match(/\S+/g) ?? []).map((glob) => {
      const { output } = picomatch.parse(glob.replace(/\/$/, ''), PARSING);
      return `${output}${glob.endsWith('/') ? '(?:/|$)' : '$'}`;
    });
    return [what, new RegExp(`${start}(?:${sources.join('|')})`, 's')] as const;
  });
  return (folded) => patterns.find(([, pattern]) => pattern.test(folded))?.[0];
}

const everywhere = matcher(EVERYWHERE, '(?:^|/)');
const anyDepth = matcher(ANY_DEPTH, '(?:^|/)');
const outsideSource = matcher(OUTSIDE_SOURCE, '^');
const projectTop = matcher(PROJECT_TOP, '^');
