import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize, resolve } from 'node:path';
import { z } from 'zod';
import { readNote, writeNote } from '../../home/note.js';
import { nightDir } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import { tempFiles } from '../folder.js';
import { isWithin, type Rule } from '../launch.js';
import { all, entriesOf } from './resolve.js';
import { readText } from './text.js';

// A neighbour is what the project reaches by a path such as `../shared`. Worktrees and the gate's checkouts are not
// where the user's checkout is, so from them that path needs a link.

type Link = Extract<Rule, { target: string }>;

const PRIVATE = /\/\.(git|npmrc|env(\.[^/]*|rc)?)$/;

const noteFile = (profile: Profile): string => join(nightDir(profile), 'path-dependencies.json');

/** Opens these paths, given as from the checkout, to the night's jobs. No job can write the note. */
export const savePathDependencies = (profile: Profile, paths: string[]): Promise<void> =>
  writeNote(noteFile(profile), paths);

export const savedPathDependencies = async (profile: Profile): Promise<string[]> =>
  (await readNote(noteFile(profile), z.array(z.string()))) ?? [];

/** The path dependencies, without their own secrets and history. */
export function pathDependencyRules({ repo }: Profile, paths: string[]): Rule[] {
  const places = paths.map((path) => resolve(repo, path));
  const secrets = places.flatMap(entriesOf).filter((path) => PRIVATE.test(path));
  return [...all('read', places), ...all('hide', secrets)];
}

/** setuptools writes a package's metadata beside its source, even to install it as editable. This sends that elsewhere. */
export function setuptoolsView({ repo }: Profile, dependencies: string[], temp: string) {
  const { files, tmp } = tempFiles(temp);
  if (!dependencies.some((path) => usesSetuptools(resolve(repo, path)))) return undefined;
  return {
    files: { '.setuptools.cfg': `[egg_info]\negg_base = ${tmp}\n` },
    env: { DIST_EXTRA_CONFIG: join(files, '.setuptools.cfg') },
  };
}

/** It is the backend of a Python package that names no other. */
export function usesSetuptools(folder: string): boolean {
  if (!['pyproject.toml', 'setup.py'].some((name) => existsSync(join(folder, name)))) return false;
  return !/^build-backend\s*=\s*["'](?!setuptools)/m.test(readText(join(folder, 'pyproject.toml')));
}

/** The links by which the dependencies' paths, and those in the `sandbox` settings, hold from `cwd` too. */
export function linksFrom({ repo, settings: { sandbox } }: Profile, cwd: string, dependencies: string[]): Link[] {
  const paths = [...dependencies, ...(sandbox ? [...sandbox.read, ...sandbox.write] : [])];
  const firstSteps = paths.flatMap((path) =>
    isAbsolute(path) ? [] : (/^(\.\.\/)+[^/]+/.exec(normalize(path))?.[0] ?? []),
  );
  return [...new Set(firstSteps)]
    .map((step): Link => ({ mode: 'link', path: resolve(cwd, step), target: resolve(repo, step) }))
    .filter(({ path, target }) => !isWithin(cwd, path) && !isWithin(repo, target) && path !== target)
    .filter(({ target }) => existsSync(target));
}

/** Bubblewrap makes a job's links in its own view of the disk. Without it they must be real. */
export const linksAreReal = ({ settings }: Profile): boolean => !settings.sandbox || process.platform !== 'linux';

export const mayMakeLink = ({ home, worktrees }: Profile, { path }: Link): boolean =>
  [home, worktrees].some((folder) => isWithin(dirname(path), folder));

export function makeLinks(profile: Profile, links: Link[]): void {
  for (const { path, target } of links.filter((link) => mayMakeLink(profile, link))) makeLink(path, target);
}

export function makeLink(path: string, target: string): void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    symlinkSync(target, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}
