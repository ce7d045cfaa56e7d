import { readFileSync } from 'node:fs';
import { pageFileOf } from '../../src/report/page/file.js';
import { prepareNight } from '../support/night.js';
import { story } from '../support/story.js';

// The reviewer gets through task 1, and is then away until the test brings it back.
async function agent({ step, role, number, raised, until, unavailable }) {
  if (step === 'implement' && number > 1) await until('first done');
  if (role === 'reviewer' && number > 1 && !raised('back')) unavailable(new Date(Date.now() + 3_600_000).toISOString());
}

let night;
const waiting = () => night.until(({ status }) => status === 'waiting');
const succeeds = async (...args) => {
  const run = await night.cli(...args);
  expect(run).toMatchObject({ exitCode: 0 });
  await night.until(() => true);
  return `${run.stderr}\n${run.stdout}`;
};

story('a night that waits for reviews', (scene) => {
  beforeAll(async () => {
    const settings = { agents: { standIn: false } };
    night = await prepareNight({ github: true, todo: ['Reviewed', 'Wanted', 'Unwanted'], agent, settings });
    await night.start();
    await night.until(({ tasks }) => tasks[0]?.status === 'done');
    night.raise('first done');
    await waiting();
  });

  scene('open and clean leave the night waiting, with the worktrees that it needs', async () => {
    await succeeds('open', 1);
    expect(night.hasWorktree(1)).toBe(true);
    expect(await succeeds('clean')).toContain('Kept the caches');
    expect([night.record.status, ...[1, 2, 3].map(night.hasWorktree)]).toEqual(['waiting', false, true, true]);
  });

  scene('land ends the wait and merges only what was reviewed', async () => {
    expect(await succeeds('land', '--yes')).toMatch(/reviews pending: task 2 .*task 3/);
    expect([1, 2, 3].map((number) => night.pull(number).state)).toEqual(['merged', 'open', 'open']);
    expect(night.record).toMatchObject({ status: 'complete', mergeOrder: [2, 3] });
    expect([2, 3].map((number) => night.task(number).reviewsPending)).toEqual([true, true]);
    expect(night.log).toMatch(/ended by nightshift land[\s\S]*Task 1: Landed/);
    expect(readFileSync(pageFileOf(night.record.log), 'utf8')).toContain('2 PRs to review');
  });

  scene('retry waits again, undo ends that wait, and the next night runs the review that is still owed', async () => {
    await succeeds('retry', 2);
    await waiting();
    await succeeds('undo', 3, '--yes');
    expect([night.record.status, night.pull(3).state]).toEqual(['complete', 'closed']);

    night.raise('back');
    await night.run();
    await night.ended();
    expect(night.record.tasks).toMatchObject([{ title: 'Wanted', reviewsPending: false, challenge: 'approve' }]);
    expect(night.hub.violations).toEqual([]);
  });
});
