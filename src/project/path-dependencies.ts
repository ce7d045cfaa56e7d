import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { openBase } from '../boundary/base.js';
import { isTestFile } from '../boundary/test-files.js';
import { userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { savePathDependencies, usesSetuptools } from '../jobs/policy/neighbours.js';
import { credentialPaths, homesOf, nightPaths } from '../jobs/policy/private.js';
import { trace } from '../jobs/policy/resolve.js';
import { readText } from '../jobs/policy/text.js';
import { attempt } from './ecosystems/ecosystem.js';
import { editablePaths, isPythonManifest, namesPaths, pathsInManifest } from './manifest-paths.js';

export interface PathDependency {
  /** From the checkout's root, unless the manifest gives an absolute one. */
  path: string;
  /** The file that names it. */
  manifest: string;
  /** Why jobs do not get it: nothing is there, it is no package, or it holds or lies in what is private. */
  closed?: 'missing' | 'unknown' | 'private';
  /** Installing it writes a `build` folder into it. */
  buildsInPlace?: boolean;
}

const PACKAGE_FILES = ['package.json', 'Cargo.toml', 'go.mod', 'pyproject.toml', 'setup.py'];
const ARCHIVE = /\.(tgz|tar|tar\.gz|whl|zip)$/;

/**
 * Lets the night's jobs read what the base depends on outside the repository, and what that depends on in turn.
 * `base` must be a commit of the default branch: an agent's manifests open nothing.
 */
export async function openPathDependencies(profile: Profile, base: string): Promise<PathDependency[]> {
  const { files, load, text } = await openBase(profile, base);
  const manifests = [...files.keys()].filter((path) => namesPaths(path) && !isTestFile(path));
  await load(manifests);
  const found = new Map<string, PathDependency>();
  for (const manifest of manifests) follow(profile, found, manifest, await text(manifest));
  const opened = [...found.values()].filter(({ closed }) => !closed).map(({ path }) => path);
  await savePathDependencies(profile, opened);
  return [...found.values()];
}

function follow(profile: Profile, found: Map<string, PathDependency>, manifest: string, text: string): void {
  // The package manager will say what is wrong with a manifest that cannot be parsed.
  for (const written of attempt(() => pathsInManifest(manifest, text)) ?? []) {
    const path = placeOf(profile, manifest, written);
    const isOwn = !isAbsolute(path) && !isWithin(path, '..');
    if (isOwn || found.has(path)) continue;
    const place = resolve(profile.repo, path);
    // A dependency may well name the project in turn.
    if (isWithin(place, profile.repo) && isWithin(manifest, '..')) continue;
    const closed = whyClosed(profile, place);
    const buildsInPlace =
      isPythonManifest(manifest) && usesSetuptools(place) && !editablePaths(manifest, text).includes(written);
    found.set(path, { path, manifest, closed, buildsInPlace });
    if (closed) continue;
    for (const file of [...PACKAGE_FILES.map((name) => join(path, name)), ...cargoWorkspaceOf(profile, path)]) {
      if (dirname(file) !== path) found.set(file, { path: file, manifest });
      if (namesPaths(file)) follow(profile, found, file, readText(resolve(profile.repo, file)));
    }
  }
}

function placeOf({ env }: Profile, manifest: string, written: string): string {
  if (written.startsWith('~/')) return join(userHome(env), written.slice(2));
  if (isAbsolute(written)) return resolve(written);
  // pip takes a path from where it runs, which for the files in `requirements/` is the folder above.
  const folder = dirname(manifest);
  const from = basename(folder) === 'requirements' && /\.(txt|in)$/.test(manifest) ? dirname(folder) : folder;
  return join(from, written).replace(/(?<=.)\/$/, '');
}

function whyClosed(profile: Profile, place: string): PathDependency['closed'] {
  const { real, exists } = trace(place);
  if (!exists) return 'missing';
  const secrets = [...credentialPaths(profile), ...nightPaths(profile)].map((path) => trace(path).real);
  const homes = homesOf(profile).map((path) => trace(path).real);
  if (secrets.some((path) => isWithin(real, path)) || [...homes, ...secrets].some((path) => isWithin(path, real)))
    return 'private';
  return ARCHIVE.test(real) || PACKAGE_FILES.some((name) => existsSync(join(real, name))) ? undefined : 'unknown';
}

/** The manifest above a crate, from which it may inherit its version and dependencies. */
function cargoWorkspaceOf({ repo }: Profile, path: string): string[] {
  const crate = resolve(repo, path);
  if (!existsSync(join(crate, 'Cargo.toml'))) return [];
  for (let folder = crate; !isWithin(repo, folder); folder = dirname(folder)) {
    const file = join(folder, 'Cargo.toml');
    if (attempt(() => parseToml(readText(file)).workspace))
      return folder === crate ? [] : [join(path, relative(crate, file))];
  }
  return [];
}
