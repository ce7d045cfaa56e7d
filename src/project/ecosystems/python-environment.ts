import { parse } from 'smol-toml';
import { z } from 'zod';
import { shellWord } from '../../domain/shell-word.js';
import { attempt, type Folder } from './ecosystem.js';
import { hatchWants } from './hatch.js';
import { type Wants, wantsOf } from './python-wants.js';
import { readTox, sectionsOf, type Tox } from './tox.js';

const entry = z.union([z.string(), z.object({ 'include-group': z.string() })]).catch('');
const lists = z.record(z.string(), z.array(entry).catch([])).catch({});
const manifestSchema = z.object({
  project: z.object({ dependencies: z.array(z.string()).catch([]), 'optional-dependencies': lists }).optional(),
  'dependency-groups': lists,
  'build-system': z.unknown().optional(),
  tool: z.record(z.string(), z.unknown()).catch({}),
});
type Manifest = z.infer<typeof manifestSchema>;

const FOR_TESTS = /^(dev|develop|tests?|testing|lint)$/;
export const REQUIREMENTS =
  /^(requirements([-_/](dev|tests?|testing|base))?|(dev|tests?)[-_]requirements|tests?\/requirements)\.txt$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;

/** How a Python project is installed. It is always into `.venv`, so that an editable install points at that checkout's source. */
export interface Environment {
  /** Undefined if pyproject.toml cannot be parsed. */
  manifest?: Manifest;
  tox: Tox;
  tested: boolean;
  /** Whether it has pytest, as one without a lockfile always does. */
  hasPytest: boolean;
  setup: string[];
  /** For when that fails: without what only tox, Hatch and CI name, and with pip where uv is not installed. */
  plainSetup: string[];
  /** Whether a package is among those that setup installs. */
  declares(name: string): boolean;
}

export async function openEnvironment(folder: Folder): Promise<Environment> {
  const { paths, has, text } = folder;
  const pyproject = await text('pyproject.toml');
  const manifest = attempt(() => manifestSchema.parse(parse(pyproject)));
  const known = manifest ?? manifestSchema.parse({});
  const tox = await readTox(folder, known.tool.tox);
  const tested = paths.some((path) => TEST_FILE.test(path));
  const inSetupCfg = Object.keys(sectionsOf(await text('setup.cfg')).get('options.extras_require') ?? {});
  const extras = [...Object.keys(known.project?.['optional-dependencies'] ?? {}), ...inSetupCfg];
  const usual: Wants = {
    files: paths.filter((path) => REQUIREMENTS.test(path)),
    packages: tested ? ['pytest'] : [],
    extras: extras.filter((name) => FOR_TESTS.test(name)),
    groups: Object.keys(known['dependency-groups']).filter((name) => FOR_TESTS.test(name)),
    allExtras: false,
  };
  const wants = [await hatchWants(folder, known.tool.hatch), wantsOf(folder, tox)].reduce(together, usual);
  const lockfile = ['uv.lock', 'poetry.lock'].find(has);
  const install = (wanted: Wants): string[] =>
    lockfile === 'uv.lock'
      ? withUv(known, wanted)
      : lockfile
        ? withPoetry(known, wanted)
        : withPip(folder, known, wanted);
  const setup = install(wants);
  const lacksUv = lockfile === 'uv.lock' && !(await folder.installed('uv'));
  const sources = lockfile
    ? [await text(lockfile)]
    : [setup.join(' '), ...(await Promise.all(wants.files.map(text))), ...extrasOf(known, wants)];
  const declares = (name: string): boolean =>
    setup.length > 0 &&
    sources.some((source) =>
      lockfile ? source.includes(`\nname = "${name}"\n`) : new RegExp(`(^|[ '])${name}(?![\\w.-])`, 'im').test(source),
    );
  return {
    manifest,
    tox,
    tested,
    hasPytest: !lockfile || declares('pytest'),
    setup,
    plainSetup: lacksUv ? withPip(folder, known, forTestsAlone(usual)) : install(forTestsAlone(usual)),
    declares,
  };
}

/** A `dev` list often holds tools for documents and releases, which may need a newer Python. */
function forTestsAlone(wants: Wants): Wants {
  const forTests = (names: string[]): string[] => names.filter((name) => name.startsWith('test'));
  const [extras, groups] = [forTests(wants.extras), forTests(wants.groups)];
  return extras.length + groups.length > 0 ? { ...wants, extras, groups } : wants;
}

const together = (a: Wants, b: Wants): Wants => ({
  files: [...new Set([...a.files, ...b.files])],
  packages: [...new Set([...a.packages, ...b.packages])],
  extras: [...new Set([...a.extras, ...b.extras])],
  groups: [...new Set([...a.groups, ...b.groups])],
  allExtras: a.allExtras || b.allExtras,
});

const options = (option: string, values: string[]): string =>
  values.map((value) => ` ${option} ${shellWord(value)}`).join('');

function withUv(manifest: Manifest, { extras, groups, allExtras }: Wants): string[] {
  const ownExtras = extras.filter((name) => manifest.project?.['optional-dependencies'][name]);
  const ownGroups = groups.filter((name) => name !== 'dev' && manifest['dependency-groups'][name]);
  return [
    `uv sync --frozen --all-packages${allExtras ? ' --all-extras' : options('--extra', ownExtras)}${options('--group', ownGroups)}`,
  ];
}

const poetrySchema = z.object({ group: z.record(z.string(), z.object({ optional: z.boolean().optional() })) });

function withPoetry(manifest: Manifest, { extras, groups, allExtras }: Wants): string[] {
  const all = Object.entries(poetrySchema.safeParse(manifest.tool.poetry).data?.group ?? {});
  const optional = all
    .filter(([name, group]) => group.optional && (groups.includes(name) || FOR_TESTS.test(name)))
    .map(([name]) => name);
  return [`poetry install${allExtras ? ' --all-extras' : options('--extras', extras)}${options('--with', optional)}`];
}

function withPip({ has }: Folder, manifest: Manifest, wants: Wants): string[] {
  const packaged = Boolean(manifest['build-system']) || has('setup.py');
  const extras = wants.allExtras ? Object.keys(manifest.project?.['optional-dependencies'] ?? {}) : wants.extras;
  const own = packaged ? [] : [...(manifest.project?.dependencies ?? []), ...extrasOf(manifest, { ...wants, extras })];
  const words = [
    ...wants.files.flatMap((path) => ['-r', path]),
    ...(packaged ? ['-e', extras.length > 0 ? `.[${extras.join(',')}]` : '.'] : []),
    ...new Set([...own, ...packagesIn(manifest, wants.groups), ...wants.packages]),
  ];
  if (words.every((word) => word === 'pytest')) return [];
  return ['python3 -m venv .venv', `.venv/bin/python -m pip install ${words.map(shellWord).join(' ')}`];
}

const extrasOf = ({ project }: Manifest, { extras }: Wants): string[] =>
  extras.flatMap((name) => project?.['optional-dependencies'][name] ?? []).filter((each) => typeof each === 'string');

function packagesIn(manifest: Manifest, groups: string[]): string[] {
  const reached = new Set(groups);
  const packages: string[] = [];
  for (const group of reached)
    for (const each of manifest['dependency-groups'][group] ?? [])
      if (typeof each !== 'string') reached.add(each['include-group']);
      else if (each) packages.push(each);
  return packages;
}
