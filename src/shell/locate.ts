import { posix } from 'node:path';
import picomatch from 'picomatch';
import { GAPS, hasGap, ROOT } from './values.js';

/** The files of one commit. */
export interface Tree {
  files: ReadonlyMap<string, { mode: string }>;
  /** '' if there is no such file. */
  text(path: string): Promise<string>;
}

const UNKNOWN_FOLDER = /^[\uE001\uE002]+(?=\/|$)/;

/** A path as an absolute one, which may start with a gap. */
export function resolve(cwd: string, path: string): string {
  const whole = path.startsWith('/') || path.startsWith('~') || UNKNOWN_FOLDER.test(path) ? path : `${cwd}/${path}`;
  const [start = ''] = UNKNOWN_FOLDER.exec(whole) ?? [];
  const rest = posix.normalize(start ? `.${whole.slice(start.length)}` : whole).replace(/(?<=.)\/$/, '');
  return start ? `${start}/${rest}` : rest;
}

/** A path of the repository as an absolute one. */
export const absolute = (path: string): string => resolve(ROOT, `./${path}`);

/**
 * The paths in the repository that an absolute path may mean, with any globs and gaps still in them.
 * An unknown folder at its start is taken for one of `guesses`.
 */
export function inRepository(path: string, guesses: string[] = ['.']): string[] {
  if (path === ROOT) return ['.'];
  if (path.startsWith(`${ROOT}/`)) return [path.slice(ROOT.length + 1)];
  if (!UNKNOWN_FOLDER.test(path)) return [];
  const paths = guesses.map((folder) => posix.join(folder, path.replace(UNKNOWN_FOLDER, '.')));
  return [...new Set(paths)].filter((each) => !/^\.\.(\/|$)/.test(each));
}

export const isPattern = (path: string): boolean => hasGap(path) || /[*?]|\[.+\]|\{.*,.*\}|[@+!]\(/.test(path);

const MAX_PATTERN = 500;

/** A gap may be any text, and so also any number of folders where it stands for one. */
export function matcherOf(pattern: string): (path: string) => boolean {
  const glob = pattern
    .split('/')
    .map((step) => (hasGap(step) && step.replace(GAPS, '') === '' ? '**' : step.replace(GAPS, '*')))
    .join('/');
  // Matching takes time that grows with each `*`, and no real path needs this many.
  if (glob.length > MAX_PATTERN || (glob.match(/\*+/g) ?? []).length > 6) return () => false;
  const matches = picomatch(glob, { dot: true, nonegate: true });
  return (path) => matches(path);
}

/** A plain path itself, whether or not it exists, or the files that a pattern matches. */
export function filesMatching({ files }: Tree, path: string): string[] {
  return files.has(path) || !isPattern(path) ? [path] : [...files.keys()].filter(matcherOf(path));
}

/** The files that end as a path does whose start is unknown. */
export function filesEndingAs(tree: Tree, path: string): string[] {
  const end = path.replace(UNKNOWN_FOLDER, '').replace(/^(\/\.{1,2}(?=\/|$))+/, '');
  return UNKNOWN_FOLDER.test(path) && /[\p{L}\d]/u.test(end) ? filesMatching(tree, `**${end}`) : [];
}
