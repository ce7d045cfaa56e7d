import { parse } from 'smol-toml';
import { z } from 'zod';
import { attempt, type Folder } from './ecosystem.js';
import type { Wants } from './python-wants.js';

const strings = z.array(z.string()).catch([]);
const environmentSchema = z.object({
  dependencies: strings,
  'extra-dependencies': strings,
  features: strings,
  'dependency-groups': strings,
});
const hatchSchema = z.object({ envs: z.record(z.string(), environmentSchema) });

/** The plugins that `hatch test` brings, and that tests may count on. */
const PLUGINS = ['pytest-mock', 'pytest-rerunfailures', 'pytest-xdist'];

/** What Hatch's environment for tests installs. */
export async function hatchWants({ text }: Folder, inPyproject: unknown): Promise<Wants> {
  const own = await text('hatch.toml');
  const [inOwnFile, inManifest] = [attempt(() => parse(own)), inPyproject].map(
    (table) => hatchSchema.safeParse(table).data?.envs,
  );
  const envs = { ...inManifest, ...inOwnFile };
  const builtIn = envs['hatch-test'];
  // Any other environment starts from the default one.
  const used = builtIn ? [builtIn] : [envs.default, envs.test, envs.tests].filter((each) => each !== undefined);
  const packages = used.flatMap((each) => [...each.dependencies, ...each['extra-dependencies']]);
  return {
    files: [],
    // Braces stand for something that only Hatch knows.
    packages: [...(builtIn ? PLUGINS : []), ...packages.filter((name) => !name.includes('{'))],
    extras: used.flatMap(({ features }) => features),
    groups: used.flatMap((each) => each['dependency-groups']),
    allExtras: false,
  };
}
