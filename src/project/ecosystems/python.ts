import { parse } from 'smol-toml';
import { z } from 'zod';
import { shellWord } from '../../domain/shell-word.js';
import { attempt, type Base, checksOf, commands, type Ecosystem } from './ecosystem.js';

const list = z.array(z.string().catch('')).catch([]);
const groups = z.record(z.string(), list).catch({});
const manifestSchema = z.object({
  project: z.object({ dependencies: list, 'optional-dependencies': groups }).optional(),
  'dependency-groups': groups,
  'build-system': z.unknown().optional(),
  tool: z.record(z.string(), z.unknown()).catch({}),
});
type Manifest = z.infer<typeof manifestSchema>;

const FOR_TESTS = /^(dev|tests?|testing|lint)$/;
const REQUIREMENTS = /^(requirements([-_/](dev|tests?|base))?|(dev|test)-requirements)\.txt$/;
const MARKERS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'conftest.py'];

export const python: Ecosystem = (base) => {
  const requirements = base.paths.filter((path) => REQUIREMENTS.test(path));
  if (!MARKERS.some(base.has) && requirements.length === 0) return {};
  const parsed = attempt(() => manifestSchema.parse(parse(base.text('pyproject.toml'))));
  const manifest = parsed ?? manifestSchema.parse({});
  const tested = base.paths.some((path) => /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/.test(path));
  const { setup, run } = environment(base, manifest, requirements, tested);
  const installs = (name: string) => setup.length > 0 && declares(base, name);
  const ruff = installs('ruff') && Boolean(manifest.tool.ruff || ['ruff.toml', '.ruff.toml'].some(base.has));
  const formats = /ruff-format|\[tool\.ruff\.format\]/.test(
    base.text('.pre-commit-config.yaml') + base.text('pyproject.toml'),
  );
  const mypy = installs('mypy') && z.object({ files: z.json() }).safeParse(manifest.tool.mypy).success;
  const locked = base.has('uv.lock') || base.has('poetry.lock');
  const runner = locked && !declares(base, 'pytest') ? 'unittest discover' : 'pytest';
  return {
    unread: parsed ? [] : ['pyproject.toml'],
    setup,
    format: commands(ruff && formats && `${run} ruff format --no-cache .`),
    checks: checksOf(ruff && `${run} ruff check .`, mypy && `${run} mypy`, tested && `${run} ${runner}`),
  };
};

/** Whether a Python package is among those that setup installs. */
export function declares(base: Base, name: string): boolean {
  if (base.has('uv.lock')) return base.text('uv.lock').includes(`\nname = "${name}"\n`);
  const sources = ['pyproject.toml', ...base.paths.filter((path) => REQUIREMENTS.test(path))];
  return sources.some((path) => new RegExp(`(^|["'])${name}(?![\\w.-])`, 'm').test(base.text(path)));
}

// The environment is always `.venv` in the checkout, so that an editable install points at that checkout's source.
function environment(base: Base, manifest: Manifest, requirements: string[], tested: boolean) {
  const run = '.venv/bin/python -m';
  const forTests = (all: Record<string, string[]> = {}) => Object.entries(all).filter(([name]) => FOR_TESTS.test(name));
  const extras = forTests(manifest.project?.['optional-dependencies']);
  const names = extras.map(([name]) => name);
  if (base.has('uv.lock')) {
    const groups = forTests(manifest['dependency-groups']).filter(([name]) => name !== 'dev');
    const flags = [...names.map((name) => ` --extra ${name}`), ...groups.map(([name]) => ` --group ${name}`)];
    return { run, setup: [`uv sync --frozen --all-packages${flags.join('')}`] };
  }
  if (base.has('poetry.lock')) return { run, setup: ['poetry install'] };
  const packaged = Boolean(manifest['build-system']) || base.has('setup.py');
  const own = packaged ? [] : [...(manifest.project?.dependencies ?? []), ...extras.flatMap(([, each]) => each)];
  const wanted = [
    ...requirements.flatMap((path) => ['-r', path]),
    ...(packaged ? ['-e', names.length > 0 ? `.[${names.join(',')}]` : '.'] : []),
    ...[...own, ...forTests(manifest['dependency-groups']).flatMap(([, each]) => each)].filter(Boolean),
  ];
  if (wanted.length === 0) return { run: 'python3 -m', setup: [] };
  const words = [...wanted, ...(tested ? ['pytest'] : [])].map(shellWord);
  return { run, setup: ['python3 -m venv .venv', `${run} pip install ${words.join(' ')}`] };
}
