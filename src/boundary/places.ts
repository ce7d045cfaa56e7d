import { posix } from 'node:path';
import type { Change, Entry } from '../git/diff.js';

export type Files = Map<string, Entry>;

/** One spelling for all the names that macOS or Windows takes to be the same file. */
export const caseless = (path: string): string =>
  path
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/(?<=[^./ ])[. ]+(?=\/|$)/g, '')
    .toLowerCase();

/** The folders that hold a path, innermost first, down to the root, which is `.`. */
export function foldersOf(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return [...folders, '.'];
}

const MANIFESTS = [
  ...['package.json', 'deno.json', 'pyproject.toml', 'setup.cfg', 'Cargo.toml', 'go.mod', 'pom.xml', 'build.gradle'],
  ...['build.gradle.kts', 'Gemfile', 'composer.json', 'mix.exs', 'Podfile', 'pubspec.yaml'],
];

export const isProjectTop = (files: Files, folder: string): boolean =>
  folder === '.' || MANIFESTS.some((name) => files.has(`${folder}/${name}`));

const SOURCE_FOLDER = /(^|\/)(src|sources?|lib|app|internal|pkg|cmd|resources)$/i;

/** Whether a path lies among a project's own code: below a folder such as `src`, or in a Python package. */
export function isInSource(files: Files, path: string): boolean {
  for (const folder of foldersOf(path)) {
    if (isProjectTop(files, folder)) break;
    if (SOURCE_FOLDER.test(folder) || files.has(posix.join(folder, '__init__.py'))) return true;
  }
  return false;
}

const FIXTURE =
  /^(.*\/)?(__fixtures__|__snapshots__|testdata|test[-_](data|fixtures)|(tests?|__tests__|spec|e2e)\/(.*\/)?(fixtures?|samples?|resources|data))\/|^fixtures\//i;

export const isFixture = (path: string): boolean => FIXTURE.test(path);

/** A path as one line of harmless text, whatever characters it holds. */
export const show = (path: string): string =>
  path.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** What happened to `path`, which is one of the change's two. */
export function happened({ status, before, after }: Change, path: string): string {
  if (status === 'renamed')
    return path === after?.path
      ? `was moved here from ${show(before?.path ?? '')}`
      : `was moved to ${show(after?.path ?? '')}`;
  if (status === 'modified') return before?.mode === after?.mode ? 'was edited' : 'had its mode or type changed';
  return `was ${status}`;
}
