import { runNight } from '../support/night.js';

test('independent tasks and a chain become draft PRs, with the child stacked on its parent', async () => {
  const night = await runNight({
    github: true,
    todo: ['Add the parser', 'Use the parser', 'Write the guide'],
    agent: ({ step }) => (step === 'plan' ? { tasks: [{ number: 2, dependsOn: [1] }] } : undefined),
  });
  expect(night.exitCode).toBe(0);
  expect(night.record.status).toBe('complete');
  expect(night.statuses).toEqual(['done', 'done', 'done']);
  expect(night.steps(1)).toEqual(['implement', 'review', 'challenge']);
  expect(night.pull(2)).toMatchObject({ draft: true, base: 'nightshift/add-the-parser' });
  expect(night.pull(2).body).toMatch(/retarget/i);
  expect(night.record.mergeOrder.indexOf(1)).toBeLessThan(night.record.mergeOrder.indexOf(2));
  expect(night.originGit('ls-tree', '--name-only', 'nightshift/use-the-parser')).toContain('task-1.txt');
  expect(night.originGit('rev-parse', 'main')).toBe(night.base);
  expect(night.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(night.hub.violations).toEqual([]);
});
