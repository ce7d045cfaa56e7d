import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { checkOut } from '../../src/git/checkout.js';
import { editedSince } from '../../src/git/edits.js';
import { markPrepared } from '../../src/git/prepared.js';
import { fillWorktreeSubmodules } from '../../src/git/submodule-edits.js';
import { tempDir } from '../support/repo.js';
import { ignoreGlobally, makeWorktree, touch, withSubmodule } from './worktrees.js';

const FILES = { 'src/a.js': 'one\n', 'docs/a.md': 'one\n', 'docs/old.md': 'old\n', 'run.sh': 'true\n' };
const has = (program) => spawnSync(program, ['version']).status === 0;

const SETTINGS = {
  'a cone sparse checkout': 'git sparse-checkout set src',
  'a sparse index': 'git sparse-checkout set --sparse-index src',
  'sparse patterns': 'git sparse-checkout set --no-cone /src/',
  'an old-style sparse checkout': 'git config core.sparseCheckout true; echo /src/ > .git/info/sparse-checkout',
  'a global ignore file': ignoreGlobally('*.sql *.md'),
  'info/exclude': 'echo db/ >> .git/info/exclude',
  ignoreStat: 'git config --global core.ignoreStat true',
  'a careless stat': 'git config core.trustctime false; git config core.checkStat minimal',
  'a split index and an untracked cache': 'git config core.splitIndex true; git config core.untrackedCache true',
  'a file monitor that sees nothing': "git config core.fsmonitor 'printf token\\\\0; true'",
  'no modes and no links': 'git config core.fileMode false; git config core.symlinks false',
  ignoreCase: 'git config core.ignoreCase true',
  'autocrlf and safecrlf': 'git config --global core.autocrlf true; git config --global core.safecrlf true',
  'global attributes': "mkdir -p ~/.config/git; echo '* text eol=crlf' > ~/.config/git/attributes",
};

test.each(Object.entries(SETTINGS))('under %s, the snapshot and the gate have all the work', async (_, setting) => {
  const { sh, snapshot, plainGit, worktree, base } = await makeWorktree(FILES, setting);
  sh(`cp -p src/a.js ../then; echo two > src/a.js; touch -r ../then src/a.js
    echo more >> docs/a.md; rm docs/old.md; chmod +x run.sh; ln -s a.js src/link; printf 'a\\r\\nb\\n' > src/A.js
    ${touch('docs/b.md db/001.sql')}`);
  const { changes, leftOut, tree } = await snapshot();
  const paths = ['db/001.sql', 'docs/a.md', 'docs/b.md', 'docs/old.md', 'run.sh', 'src/A.js', 'src/a.js', 'src/link'];
  expect(changes.map((change) => change.slice(2))).toEqual(paths);
  expect(leftOut).toEqual([]);
  expect(await editedSince(worktree.repo, worktree.dir, base, [])).toEqual(paths);
  expect(String(plainGit('show', `${tree}:src/A.js`))).toBe('a\r\nb\n');

  const gate = join(tempDir(), 'tree');
  await checkOut(
    worktree.repo,
    gate,
    String(plainGit('-c', 'user.name=T', '-c', 'user.email=t@t', 'commit-tree', '-m', 'x', tree)).trim(),
  );
  expect(sh(`diff -r --no-dereference -x .git . ${gate}`)).toBe('');
  expect(statSync(join(gate, 'run.sh')).mode & 0o100).toBe(0o100);
});

test("the variables of the user's shell change nothing", async () => {
  const { sh, snapshot, worktree } = await makeWorktree({ ...FILES, '.gitignore': 'node_modules\n' });
  Object.assign(worktree.repo.env, {
    GIT_LITERAL_PATHSPECS: '1',
    GIT_COMMON_DIR: '/none',
    GIT_OBJECT_DIRECTORY: '/none',
  });
  sh(touch('new.js node_modules/a.js'));
  expect((await snapshot()).changes).toEqual(['A new.js']);
});

test('edits behind assume-unchanged and skip-worktree count, and files that a sparse worktree lacks are not deleted', async () => {
  const { sh, snapshot } = await makeWorktree(FILES);
  sh(`git sparse-checkout set src; git config core.sparseCheckout false
    git update-index --assume-unchanged run.sh; git update-index --skip-worktree src/a.js
    echo two >> run.sh; echo two >> src/a.js`);
  expect((await snapshot()).changes).toEqual(['M run.sh', 'M src/a.js']);
});

test("under autocrlf, a file that the user's git checked out is untouched, and one that the agent converted is not", async () => {
  const { sh, snapshot } = await makeWorktree(FILES, 'git config core.autocrlf true');
  sh("rm src/a.js; git checkout src/a.js; printf 'one\\r\\n' > docs/a.md");
  expect((await snapshot()).changes).toEqual(['M docs/a.md']);
});

describe('what git converts', () => {
  const storeAgainst = (attributes, content) => (project, sh) => {
    sh(`printf '${content}' > odd.txt; git add odd.txt; git commit -qm odd; git config core.safecrlf true`);
    sh(`echo '*.txt ${attributes}' > .gitattributes; git add .gitattributes; git commit -qm attributes`);
    project.git('config', 'filter.stamp.clean', 'cat; echo $$');
  };

  test.each([
    ['text', 'a\\r\\nb\\r\\n'],
    ['text eol=crlf', 'a\\r\\nb\\n'],
    ['ident', '$Id: old $\\n'],
    ['working-tree-encoding=UTF-16', '\\377\\376a\\000'],
    ['filter=stamp', 'a\\n'],
  ])('an untouched file that is stored against `%s` stays as it is', async (attributes, content) => {
    const { sh, snapshot } = await makeWorktree(FILES, storeAgainst(attributes, content));
    sh('touch -t 202001010000 odd.txt; echo two > src/a.js');
    expect(await snapshot()).toMatchObject({ changes: ['M src/a.js'], leftOut: [] });
  });

  test("the repository's line endings apply to new work, whatever safecrlf says", async () => {
    const { sh, snapshot, plainGit } = await makeWorktree(FILES, storeAgainst('text', 'a\\n'));
    sh("printf 'a\\r\\nb\\n' > new.txt");
    const { tree, leftOut } = await snapshot();
    expect([String(plainGit('show', `${tree}:new.txt`)), leftOut]).toEqual(['a\nb\n', []]);
  });

  const ROT13 = "'tr a-z n-za-m'";
  test.each([
    ['a filter that drops lines', '.gitattributes', 'filter=f', 'git config filter.f.clean "grep -v debug"', /lose/],
    ['a private filter', '.git/info/attributes', 'filter=f', 'git config filter.f.clean "grep -v debug"', /lose/],
    ['private line endings', '.git/info/attributes', 'text', '', /info\/attributes/],
    ['a filter that fails', '.gitattributes', 'filter=f', 'git config filter.f.required true', /refused/],
    ['an encoding that it lacks', '.gitattributes', 'working-tree-encoding=UTF-16', '', /refused.*BOM/],
    ['a locked git-crypt', '.gitattributes', 'filter=git-crypt', '', /unencrypted/],
  ])('a file that meets %s is reported, and the rest is taken', async (_, file, attribute, config, why) => {
    const before = `echo '*.cfg ${attribute}' > ${file}; git add -A; git commit -qm x --allow-empty\n${config}`;
    const { sh, snapshot } = await makeWorktree(FILES, before);
    sh(`printf 'one\\r\\ndebug\\n' > b.cfg; ${touch('a.js c.js')}`);
    expect(await snapshot()).toMatchObject({
      changes: ['A a.js', 'A c.js'],
      leftOut: ['b.cfg'],
      whys: expect.stringMatching(why),
    });
  });

  test.each(
    [
      ['a filter', true, `git config filter.f.clean ${ROT13}; git config filter.f.smudge ${ROT13}`, 'f', /^frperg/],
      ['LFS', has('git-lfs'), 'git lfs install --skip-repo', 'lfs', /^version https/],
      ['git-crypt', has('git-crypt'), 'git-crypt init', 'git-crypt', /^\0GITCRYPT/],
    ].filter(([, installed]) => installed),
  )('files pass through %s both ways', async (_, __, setUp, filter, stored) => {
    const before = `${setUp}; echo '*.dat filter=${filter}' > .gitattributes; echo old | tee a.dat > b.dat; git add -A; git commit -qm x`;
    const { sh, snapshot, plainGit, dir } = await makeWorktree(FILES, before);
    expect(readFileSync(join(dir, 'a.dat'), 'utf8')).toBe('old\n');
    sh('touch -t 202001010000 a.dat; echo secret | tee b.dat > c.dat');
    const { changes, leftOut, tree } = await snapshot();
    expect([changes, leftOut]).toEqual([['M b.dat', 'A c.dat'], []]);
    expect(String(plainGit('cat-file', 'blob', `${tree}:c.dat`))).toMatch(stored);
  });
});

describe('ignored files', () => {
  const PRIVATE = `.env .env.local .DS_Store src/.a.js.swp src/a.js~ .idea/workspace.xml .claude/settings.local.json
    CLAUDE.local.md config/dev.local.js server.pem scratch/try.py debug.log tags`;
  const OUTPUT = `node_modules/p/index.js dist/main.js build/lib/m.py coverage/lcov-report/sorter.js src/__pycache__/a.pyc
    target/debug/x.rs .venv/lib/x.py p.egg-info/PKG-INFO src/generated/api.ts lib/a.js lib/a.d.ts`;
  const RULES = `.env* .DS_Store *.swp *~ .idea .claude/settings.local.json *.local.* *.pem scratch/ *.log tags node_modules dist build coverage __pycache__ target .venv *.egg-info generated lib`;

  test.each([
    ['the user', {}, ignoreGlobally(RULES)],
    ['the repository', { '.gitignore': RULES.replaceAll(' ', '\n') }, ''],
  ])('what %s ignores for good reason stays out, without a word', async (_, files, before) => {
    const { sh, snapshot } = await makeWorktree({ ...FILES, ...files }, before);
    sh(touch(`${PRIVATE} ${OUTPUT}`));
    expect(await snapshot()).toMatchObject({ changes: [], leftOut: [] });
  });

  test('what only the user ignores, and is not plainly source, is reported and not taken', async () => {
    const { sh, snapshot } = await makeWorktree(FILES, ignoreGlobally('*.sql *.csv NOTES.md'));
    sh(touch('dump.sql customers.csv NOTES.md db/003_add_credentials.sql'));
    expect(await snapshot()).toMatchObject({
      changes: ['A db/003_add_credentials.sql'],
      leftOut: ['NOTES.md', 'customers.csv', 'dump.sql'],
    });
  });

  test("the user's rules hide no editor settings, script or sample that the agent wrote", async () => {
    const { sh, snapshot } = await makeWorktree(FILES, ignoreGlobally('.vscode build *.log *.sqlite'));
    sh(touch('.vscode/tasks.json scripts/build/pack.sh docs/sample.log db/seed.sqlite'));
    expect(await snapshot()).toMatchObject({
      changes: ['A scripts/build/pack.sh'],
      leftOut: ['.vscode/tasks.json', 'db/seed.sqlite', 'docs/sample.log'],
    });
  });

  test("what only looks compiled is not dropped for a rule of the user's", async () => {
    const { sh, snapshot } = await makeWorktree(FILES, ignoreGlobally('test *.d.ts'));
    sh(touch('test/a.js types/a.d.ts'));
    expect((await snapshot()).leftOut).toEqual(['test/a.js', 'types/a.d.ts']);
  });

  test("a package's build folder is output, also below `app` or `src`", async () => {
    const { sh, snapshot } = await makeWorktree({ ...FILES, '.gitignore': 'build\nobj\ndist\n' });
    const manifests = ['app/build.gradle', 'src/Api/Api.csproj', 'src/web/package.json'];
    sh(touch(`${manifests.join(' ')} app/build/js/report.js src/Api/obj/assets.json src/web/dist/index-1f.js`));
    expect(await snapshot()).toMatchObject({ changes: manifests.map((path) => `A ${path}`), leftOut: [] });
  });

  test('a rule for a type of file makes no output of what lies in `reports` or `gen`', async () => {
    const { sh, snapshot } = await makeWorktree(FILES, ignoreGlobally('*.sql .env* *.d.ts'));
    sh(touch('reports/monthly.sql gen/a.sql .env.example src/types.d.ts'));
    expect((await snapshot()).changes).toEqual([
      'A .env.example',
      'A gen/a.sql',
      'A reports/monthly.sql',
      'A src/types.d.ts',
    ]);
  });

  test("a tool's folder is known by what it holds, whatever its name", async () => {
    const { sh, snapshot } = await makeWorktree({ ...FILES, '.gitignore': 'es\n' });
    sh(`${touch('es/a.js es/chunk-1.js py3/pyvenv.cfg py3/bin/activate_this.py')}; echo '*' > py3/.gitignore`);
    expect(await snapshot()).toMatchObject({ changes: [], leftOut: [] });
  });

  test.each([
    ['*secret*', 'src/secret-store.js'],
    ['lib/', 'src/lib/local-storage.ts'],
    ['build', 'src/build/plan.js'],
    ['*.sql', 'migrations/002.sql'],
    ['*.log', 'test/fixtures/sample.log'],
    ['data/', 'src/data/words.json'],
    ['*.csv', 'data/rates.csv'],
    ['docs', 'docs/a.js'],
  ])('source that `%s` in .gitignore hides is reported: %s', async (rule, path) => {
    const { sh, snapshot } = await makeWorktree(FILES);
    sh(`echo '${rule}' > .gitignore; ${touch(path)}`);
    expect(await snapshot()).toMatchObject({
      changes: ['A .gitignore'],
      leftOut: [path],
      whys: expect.stringContaining(`\`${rule}\` in .gitignore`),
    });
  });

  test("an exception in .gitignore beats the user's rule", async () => {
    const { sh, snapshot } = await makeWorktree(FILES, ignoreGlobally('*.csv'));
    sh(`echo '!rates.csv' > .gitignore; ${touch('rates.csv')}`);
    expect(await snapshot()).toMatchObject({ changes: ['A .gitignore', 'A rates.csv'], leftOut: [] });
  });

  test("setup's files stay out, and new source among them is reported", async () => {
    const { sh, snapshot, worktree } = await makeWorktree(FILES);
    sh(touch('client/api.js node_modules/a.js local.ini'));
    await markPrepared(worktree, { made: ['client', 'node_modules', 'docs'], copied: ['local.ini'] });
    sh(`${touch('client/api.js client/mine.js node_modules/b.js docs/a.md')}; echo '// Do not edit' > client/more.js`);
    expect(await snapshot()).toMatchObject({ changes: ['M docs/a.md'], leftOut: ['client/mine.js'] });
  });
});

describe('repositories inside the worktree', () => {
  test("a scaffolder's `git init` is an ordinary folder, under its own .gitignore", async () => {
    const { sh, snapshot } = await makeWorktree(FILES);
    sh(`git init -q tool; echo target > tool/.gitignore; ${touch('tool/src/main.rs tool/target/x')}`);
    expect(await snapshot()).toMatchObject({ changes: ['A tool/.gitignore', 'A tool/src/main.rs'], leftOut: [] });
  });

  test('one with commits is reported, until its .git is deleted', async () => {
    const { sh, snapshot } = await makeWorktree(FILES);
    sh(`${touch('tool/a.js')}; cd tool; git init -q; git add .; git commit -qm start`);
    expect(await snapshot()).toMatchObject({ changes: [], leftOut: ['tool'] });
    sh('rm -rf tool/.git');
    expect(await snapshot()).toMatchObject({ changes: ['A tool/a.js'], leftOut: [] });
  });

  test.each([
    ['an edit', 'echo more >> libs/one/lib.c'],
    ['a new file', touch('libs/one/new.c')],
    ['a deletion', 'rm libs/one/lib.c'],
    ['its removal', 'rm -r libs/one'],
  ])('in a submodule, %s is reported', async (_, script) => {
    const { sh, snapshot, worktree, dir, git } = await makeWorktree(FILES, withSubmodule);
    await fillWorktreeSubmodules(worktree.repo, dir, git('rev-parse', 'HEAD'));
    sh(touch('libs/one/made libs/one/lib.o'));
    expect(await snapshot()).toMatchObject({ changes: [], leftOut: [] });
    sh(script);
    expect(await snapshot()).toMatchObject({ changes: [], leftOut: ['libs/one'] });
  });

  test('a commit in a submodule that git filled is reported, and filling it again spares that', async () => {
    const { sh, snapshot, worktree, dir, git } = await makeWorktree(FILES, withSubmodule);
    sh('git -c protocol.file.allow=always submodule update --init');
    expect((await snapshot()).leftOut).toEqual([]);
    sh('cd libs/one; echo new > new.c; git add .; git commit -qm new');
    await fillWorktreeSubmodules(worktree.repo, dir, git('rev-parse', 'HEAD'));
    expect((await snapshot()).whys).toContain('libs/one/new.c');
    expect(existsSync(join(dir, 'libs/one/new.c'))).toBe(true);
  });
});

test('a name that git refuses is reported, and a pipe is no file', async () => {
  const { sh, snapshot } = await makeWorktree(FILES);
  sh(`mkfifo pipe; ${touch('.GIT/a git~1 :!b')}`);
  expect(await snapshot()).toMatchObject({ changes: ['A :!b'], leftOut: ['.GIT/a', 'git~1'] });
});
