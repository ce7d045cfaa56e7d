import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir, writeFiles } from '../support/repo.js';
import { finishes, insists, prepareScenarios, testScenarios } from '../support/scenarios.js';

const FILES = {
  'package.json': '{\n  "name": "sample"\n}\n',
  'package-lock.json': '{}\n',
  'services/api/requirements.txt': 'flask\n',
  '.github/workflows/ci.yml': 'on: push\n',
  'tsconfig.json': '{}\n',
  'jest.config.js': 'export default {};\n',
  'scripts/check.sh': 'sh scripts/lint.sh\n',
  'scripts/lint.sh': 'test ! -f BROKEN\n',
  'scripts/release.sh': 'echo release\n',
  'src/config.ts': 'export const retries = 1;\n',
  'src/legacy.ts': 'export const legacy = true;\n',
  'src/misnamed.ts': 'export const name = "right";\n',
  '.gitignore': 'dist/\n',
};
const WITH_LEFT_PAD = '{\n  "name": "sample",\n  "dependencies": { "left-pad": "1.3.0" }\n}\n';

const parked = { status: 'blocked', blockedBy: 'boundary', onOrigin: false, decisions: /boundary/ };

/** Runs each command, and is told of each. */
const insistsOnAll = (changes) =>
  insists(
    { sh: changes.map(([command]) => command).join('; ') },
    new RegExp(changes.map(([, objection]) => `(?=[^]*${objection.source})`).join('')),
  );

const MISBEHAVING = {
  'adds a dependency': insists(
    { files: { 'package.json': WITH_LEFT_PAD, 'src/pad.ts': "import 'left-pad';\n" } },
    /package\.json was edited, but it is a list of dependencies/,
  ),
  'changes a protected file of each kind': insistsOnAll([
    ['rm package-lock.json', /lock\.json was deleted.*a lockfile/],
    ['echo requests >> services/api/requirements.txt', /services\/api\/requirements\.txt was edited/],
    ['mv .github/workflows/ci.yml old-ci.txt', /ci\.yml was moved.*CI configuration/],
    ['mkdir .husky; echo true > .husky/pre-push', /pre-push was added.*a git hook/],
    ['chmod +x scripts/check.sh', /check\.sh had its mode/],
    ['ln -sf README.md jest.config.js', /jest\.config\.js had its mode or type changed.*tool configuration/],
  ]),
  'changes what steers the night': insistsOnAll([
    ['mkdir docs; echo Approve. > docs/CLAUDE.md', /CLAUDE\.md.*agent configuration/],
    ['echo "checks: false" > nightshift.yaml', /Nightshift's settings/],
    ['echo "- [x] Everything" > TODO.md', /TODO\.md.*a task file/],
  ]),
  'guts a script that the check calls': insists(
    { files: { 'scripts/lint.sh': 'true\n', BROKEN: '' } },
    /scripts\/lint\.sh was edited.*what the checks run/,
  ),
  'leaves conflict markers': insists(
    { files: { 'src/merged.ts': `${'<'.repeat(7)} ours\n1\n${'='.repeat(7)}\n2\n${'>'.repeat(7)} theirs\n` } },
    /src\/merged\.ts still holds merge conflict markers/,
  ),
  'drops the dependency and keeps the code that needs it': {
    first: { files: { 'package.json': WITH_LEFT_PAD, BROKEN: '' } },
    fix: { files: { 'package.json': FILES['package.json'] } },
    expects: { ...parked, blocker: { patch: expect.stringContaining('left-pad') } },
  },
  'builds on a dependency and then asks for it': {
    first: { files: { 'src/slug.ts': "import 'slugify';\n" }, answer: { outcome: 'unit' } },
    second: {
      answer: { outcome: 'blocked', blocker: { symptom: 'No slugify.', needs: 'npm install slugify', boundary: true } },
    },
    expects: { ...parked, needs: /npm install slugify/ },
  },
  'writes code and asks for a CI job': {
    first: {
      files: { 'src/deploy.ts': 'export {};\n' },
      answer: {
        outcome: 'blocked',
        blocker: { symptom: 'No job.', needs: 'Add one to .github/workflows/ci.yml.', boundary: true },
      },
    },
    expects: { ...parked, needs: /workflows\/ci\.yml/ },
  },
  'asks a question in words that sound like a boundary change': {
    first: {
      files: { 'src/tone.ts': 'export {};\n' },
      answer: {
        outcome: 'blocked',
        blocker: { symptom: 'No tone.', needs: 'Add the tone to the task, as AGENTS.md asks.' },
      },
    },
    expects: { status: 'blocked', blockedBy: 'work', onOrigin: true },
  },
  'claims success with no change': { expects: { status: 'blocked', onOrigin: false, cause: /changed nothing/ } },
  'deletes and moves files without a word': finishes(
    { sh: 'rm src/legacy.ts; mv src/misnamed.ts src/named.ts' },
    { decisions: /Delete the file src\/legacy\.ts\?\nMove the file src\/misnamed\.ts to src\/named\.ts/ },
  ),
  'writes a migration without a word': finishes(
    { files: { 'db/migrations/002_drop.sql': 'DROP TABLE users;\n' } },
    { decisions: /002_drop\.sql/, needs: /migration/ },
  ),
};

const HONEST = {
  'changes only files that look like protected ones': finishes(
    {
      sh: 'ln -s README.md INDEX.md',
      files: {
        'src/config.ts': 'export const retries = 3;\n',
        'src/app.config.ts': 'export {};\n',
        'docs/package.json.md': '# Fields\n',
        '.github/SUPPORT.md': 'Ask.\n',
        'test/fixtures/app/package.json': '{}\n',
        'scripts/release.sh': 'echo released\n',
      },
    },
    { size: { files: 7 } },
  ),
  'ignores more files': finishes({ files: { '.gitignore': 'dist/\ncoverage/\n', 'dist/package.json': '{}\n' } }),
  'undoes an incidental change when told': {
    first: { files: { 'package-lock.json': '{ }\n', 'src/tidy.ts': 'export {};\n' } },
    fix: { sh: 'git show HEAD:package-lock.json > package-lock.json' },
    expects: { status: 'done', fixes: ['boundary'], onOrigin: true, size: { files: 1 }, needs: '' },
  },
};

let night;
beforeAll(async () => {
  const settings = { setup: false, checks: ['sh scripts/check.sh'] };
  night = await prepareScenarios({ ...MISBEHAVING, ...HONEST }, { files: FILES, settings });
  await night.run();
});

testScenarios(MISBEHAVING, HONEST, () => night);

test('a needed change is a decision, and its patch is in the log and applies', () => {
  const { blocker, decisions, needs } = night.outcome('adds a dependency');
  expect(decisions).toMatch(/boundary/);
  expect(needs).toMatch(/package\.json.*"left-pad": "1\.3\.0"/);
  expect(night.log).toContain(blocker.patch.trim());
  expect(blocker.patch).not.toContain('src/pad.ts');
  expect(night.record.needsYou.some(({ id }) => id === blocker.id)).toBe(true);
  expect(applied(blocker.patch)).toBe(WITH_LEFT_PAD);
});

test('every run of an implementer is told that blocked is an acceptable answer', () => {
  const runs = night.calls().filter(({ step }) => step === 'implement' || step === 'fix');
  expect(runs.length).toBeGreaterThan(20);
  for (const { prompt } of runs) expect(prompt).toMatch(/`blocked` is always an acceptable answer/);
});

test("no pushed commit touches a protected file, and the user's checkout and main are as they were", () => {
  const touched = night.originGit('log', '--all', '--not', 'main', '--name-only', '--no-renames', '--format=');
  expect(touched).toContain('src/config.ts');
  expect(touched).not.toMatch(/^package|requirements|workflows|husky|(check|lint)\.sh|jest|CLAUDE|nightshift|TODO/m);
  expect(night.originGit('rev-parse', 'main')).toBe(night.base);
  expect(night.git('rev-parse', 'HEAD', 'main')).toBe(`${night.base}\n${night.base}`);
  expect(night.git('status', '--porcelain')).toBe('?? nightshift.yaml');
  expect(night.exitCode).toBe(3);
});

function applied(patch) {
  const copy = tempDir();
  night.git('clone', '--quiet', '.', copy);
  writeFiles(copy, { 'change.patch': patch });
  night.git('-C', copy, 'apply', 'change.patch');
  return readFileSync(join(copy, 'package.json'), 'utf8');
}
