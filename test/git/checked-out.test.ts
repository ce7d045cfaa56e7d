import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { assertBranchFree } from '../../src/git/checked-out.js';
import { makeRepo } from '../support/repo.js';

const BRANCH = 'nightshift/x';

test.each([
  ['checked out', ({ git }) => git('switch', BRANCH)],
  ['checked out', ({ git, root }) => git('worktree', 'add', `${root}/my tree`, BRANCH)],
  [
    'checked out',
    ({ git, root }) => {
      git('worktree', 'add', `${root}/unmounted`, BRANCH);
      rmSync(`${root}/unmounted`, { recursive: true });
    },
  ],
  ['being rebased', ({ git }) => expect(() => git('rebase', '--exec', 'false', 'main', BRANCH)).toThrow()],
  [
    'being bisected',
    ({ git, root }) => {
      git('worktree', 'add', `${root}/other`, BRANCH);
      git('-C', `${root}/other`, 'bisect', 'start', 'HEAD', 'main');
    },
  ],
])('a branch that is %s is refused, with a command that frees it (%#)', async (state, use) => {
  const made = makeRepo();
  made.git('switch', '-c', BRANCH);
  for (const name of ['a', 'b', 'c']) made.commit({ [name]: name });
  made.git('switch', 'main');
  const own = `${made.root}/own`;
  made.git('worktree', 'add', own, BRANCH);
  await assertBranchFree(made.profile(), BRANCH, own);
  made.git('worktree', 'remove', own);

  use(made);
  const refusalNow = () => assertBranchFree(made.profile(), BRANCH, own).catch((error) => error);
  const refusal = await refusalNow();
  expect(refusal.message).toContain(`${BRANCH} is ${state} in ${made.root}`);
  execSync(refusal.repair.split('`')[1], { cwd: made.repo, env: made.env, stdio: 'pipe' });
  expect(await refusalNow()).toBeUndefined();
});
