import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { shellWord } from '../domain/shell-word.js';
import { ok, type Verdict, warn } from '../domain/verdict.js';
import type { Profile } from '../home/profile.js';
import { settingsFor } from '../jobs/allowances.js';
import { sandboxDenial } from '../jobs/denial.js';
import { isWithin } from '../jobs/launch.js';
import { chosenPaths } from '../jobs/policy/filesystem.js';
import { linksAreReal, linksFrom, mayMakeLink } from '../jobs/policy/neighbours.js';
import { openPathDependencies, type PathDependency } from '../project/path-dependencies.js';
import { PASTE } from './baseline.js';

/** Opens the base's dependencies outside the repository, and names those that jobs will not reach. */
export async function probePathDependencies(profile: Profile, base: string): Promise<Verdict[]> {
  const dependencies = await openPathDependencies(profile, base);
  const opened = dependencies.filter(({ closed }) => !closed).map(({ path }) => path);
  const unmade = linksFrom(profile, join(profile.worktrees, 'task'), opened).filter(
    (link) => linksAreReal(profile) && !mayMakeLink(profile, link) && !existsSync(link.path),
  );
  return [
    ...(opened.length > 0 ? [ok(`Jobs can read the dependencies at ${opened.join(', ')}.`)] : []),
    ...dependencies
      .filter(({ closed }) => closed === 'missing')
      .map(({ path, manifest }) =>
        warn(`${manifest} depends on ${path}, which is not there.`, `Put it at ${resolve(profile.repo, path)}.`),
      ),
    ...refusals(profile, dependencies),
    ...unmade.map(({ path, target }) =>
      warn(
        `Tasks' worktrees lie one folder deeper than your checkout, so they will look for ${target} at ${path}.`,
        `Run: ln -s ${shellWord(target)} ${shellWord(path)}`,
      ),
    ),
  ];
}

/** One warning for them all, since each block would take the place of the one before. */
function refusals(profile: Profile, dependencies: PathDependency[]): Verdict[] {
  const denials = dependencies.flatMap(({ path, manifest, closed, buildsInPlace }) => {
    if (!profile.settings.sandbox || closed === 'missing' || !(closed || buildsInPlace)) return [];
    const key = buildsInPlace ? 'write' : 'read';
    const chosen = [...chosenPaths(profile, key), ...chosenPaths(profile, 'write')];
    if (chosen.some((folder) => isWithin(resolve(profile.repo, path), folder))) return [];
    const call = `${manifest} depends on ${path}, ${REASONS[closed ?? 'built']}.`;
    return closed === 'private' ? { call } : sandboxDenial(call, key, path);
  });
  if (denials.length === 0) return [];
  const block = settingsFor(profile, denials).trimEnd();
  return [warn(denials.map(({ call }) => call).join('\n'), block ? `${PASTE}\n${block}` : undefined)];
}

const REASONS = {
  private:
    'which is closed to jobs since it would show them your checkout, your home or a login. Give the package a folder of its own',
  unknown: 'which is closed to jobs since it is no package',
  built: 'where setuptools must write to build it. Make the dependency editable, or let jobs write there',
};
