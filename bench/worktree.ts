// Times a task's worktree and a gate checkout in a repository of 20,000 files, with 100 MB of dependencies in 10,000.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runBaseline } from '../src/gate/baseline.js';
import { resetCheckout } from '../src/gate/reset.js';
import { ensureWorktree } from '../src/git/worktree.js';
import { worktreesDir } from '../src/home/paths.js';
import { makeProfile } from '../src/home/profile.js';
import { loadInstallSnapshot } from '../src/project/install-snapshot.js';
import { prepareWorktree } from '../src/project/prepare-worktree.js';
import { INSTALL } from './support/dependencies.js';

const root = mkdtempSync(join(tmpdir(), 'nightshift-bench-'));
const repo = join(root, 'project');
const env = { PATH: process.env.PATH ?? '', HOME: join(root, 'home') };
const git = (...args: string[]): string =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
    cwd: repo,
    env,
    encoding: 'utf8',
  }).trim();

async function timed(label: string, action: () => Promise<unknown>): Promise<void> {
  const began = performance.now();
  await action();
  console.log(`${label.padEnd(56)}${((performance.now() - began) / 1000).toFixed(2)} s`);
}

try {
  for (let n = 0; n < 20_000; n++) {
    const folder = join(repo, 'src', String(n % 40), String(n % 1000));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${n}.js`), `export const value = ${n};\n`.repeat(80));
  }
  git('init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'start');
  git('repack', '-adq');
  const commit = git('rev-parse', 'HEAD');
  const place = { home: join(root, 'state'), repoId: 'project', nightId: 'night' };
  const profile = makeProfile({ ...place, repo, gitDir: join(repo, '.git'), env, written: {}, choices: {} });
  const project = { setup: [INSTALL], prepare: [], format: [], checks: [] };
  await timed('setup and baseline', () => runBaseline(profile, { id: 'baseline', project, commit }));

  for (const number of [1, 2, 3]) {
    const branch = `nightshift/${number}`;
    const dir = join(worktreesDir(repo), String(number));
    git('branch', branch);
    await timed(`worktree ${number} ready (target after the first: 3 s)`, async () => {
      await ensureWorktree({ repo: profile, dir, branch, foreign: [] });
      await prepareWorktree(profile, { id: `t${number}.furnish`, project, dir, commit });
    });
    assert(existsSync(join(dir, 'node_modules/p499/lib/9999.js')) && existsSync(join(dir, 'src/39/999/19999.js')));
  }
  const installed = await loadInstallSnapshot(profile);
  for (const label of ['a gate checkout made', 'the same checkout reset'])
    await timed(label, () => resetCheckout(profile, join(root, 'gate', 'tree'), commit, { installed, changes: [] }));
} finally {
  rmSync(root, { recursive: true });
}
