import { readdir, readFile } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { untrackedPaths } from '../git/checkout.js';
import type { Change } from '../git/diff.js';
import { ifExists, ifPresent } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';

/** Cargo's `target` folders in a checkout. */
export async function cargoTargets(profile: Profile, dir: string): Promise<string[]> {
  const roots = await untrackedPaths(profile, dir);
  const marks = await Promise.all(roots.map((root) => ifPresent(join(dir, root, '.rustc_info.json'))));
  return roots.filter((_, at) => marks[at]);
}

/** Cargo never empties a build script's `OUT_DIR`. These are the folders in which `changes` may strand a file. */
export async function staleScriptRuns(dir: string, targets: string[], changes: Change[]): Promise<string[]> {
  const stale: string[] = [];
  for (const target of targets)
    for (const builds of [`${target}/debug/build`, `${target}/release/build`]) {
      const names = (await ifExists(readdir(join(dir, builds)))) ?? [];
      for (const name of names) {
        const [crate, hash] = [name.slice(0, name.lastIndexOf('-')), name.slice(name.lastIndexOf('-') + 1)];
        const depInfo = await ifExists(readFile(join(dir, builds, name, `build_script_build-${hash}.d`), 'utf8'));
        // Its first source is the script, by a relative path if the crate is the workspace's own.
        const script = depInfo?.match(/: (\S+)/)?.[1];
        if (
          !script ||
          isAbsolute(script) ||
          !changes.some((change) => mayStrand(change, join(dirname(target), script)))
        )
          continue;
        for (const run of names.filter((each) => each.slice(0, each.lastIndexOf('-')) === crate))
          if (await ifPresent(join(dir, builds, run, 'out'))) stale.push(`${builds}/${run}`);
      }
    }
  return stale;
}

function mayStrand({ before, after }: Change, script: string): boolean {
  if (!before) return false;
  const inCrate = dirname(script) === '.' || isWithin(before.path, dirname(script));
  return before.path !== after?.path || before.path === script || (inCrate && !before.path.endsWith('.rs'));
}
