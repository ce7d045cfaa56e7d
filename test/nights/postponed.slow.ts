import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareNight, runNight } from '../support/night.js';

test('the reviewer is never asked before its reset; then the oldest review comes first, ahead of new work', async () => {
  const night = await prepareNight({
    todo: ['First', 'Second', 'Third', 'Fourth'],
    // No challenge is then under way when the limit is met.
    settings: { parallel: 1, adversarial: 'thorough', agents: { standIn: false } },
    agent: async ({ step, role, number, nth, until, read, write, folder, sleep, unavailable }) => {
      if (role === 'reviewer' && number === 1 && step === 'review' && nth === 1) {
        await until('reset');
        unavailable(read(`${folder}/reset`));
      }
      if (step === 'challenge' && number === 1) write(`${folder}/caught-up`, '');
      if (step === 'implement' && number === 2) await until('known');
      // It holds the one slot, so a catch-up that had not started before it would never come.
      if (step === 'implement' && number === 4) await until('caught-up');
      if (step === 'implement' && number === 3)
        await sleep(Math.max(0, Date.parse(read(`${folder}/reset`)) - Date.now()));
    },
  });
  await night.start();
  await night.until(() => night.steps(1).includes('review'));
  const reset = Date.now() + 8000;
  writeFileSync(join(night.folder, 'reset'), new Date(reset).toISOString());
  await night.until(({ tasks }) => tasks[0].reviewsPending);
  night.raise('known');
  await night.ended();
  const [, ...later] = night.calls().filter(({ role }) => role === 'reviewer');
  expect(Math.min(...later.map(({ at }) => at))).toBeGreaterThanOrEqual(reset);
  const order = night.calls().map(({ step, task }) => `${step} ${task?.number}`);
  expect(order.indexOf('challenge 1')).toBeLessThan(order.indexOf('challenge 2'));
  expect(night.record.tasks).toMatchObject(Array(4).fill({ status: 'done', reviewsPending: false }));
});

test('a task that never gets a verdict is never approved, and holds up no other catch-up', async () => {
  const night = await prepareNight({
    todo: ['Baffling', 'Plain'],
    settings: { parallel: 1, limits: { retry: '1s' }, agents: { standIn: false } },
    agent: ({ role, number, raised, unavailable }) => {
      if (role !== 'reviewer' || !number) return undefined;
      if (!raised('back')) unavailable(new Date(Date.now() + 1000).toISOString());
      return number === 1 ? { looks: 'good' } : undefined;
    },
  });
  await night.run();
  night.raise('back');
  await night.until(({ tasks }) => !tasks[1].reviewsPending && !tasks[1].step);
  await night.cli('stop', '--now');
  await night.ended();
  expect(night.task(1)).toMatchObject({ status: 'done', reviewsPending: true, reviews: { reviewer: 0 } });
  expect(night.task(1).pendingReview.error).toContain('no valid verdict');
  expect(night.task(2).challenge).toBe('approve');
});

test('a reviewer that is not installed needs the user, and the next night takes over its reviews', async () => {
  const night = await runNight({
    github: true,
    todo: ['Parent', 'Child'],
    agent: ({ step, tasks }) =>
      step === 'plan' && tasks.length === 2 ? { tasks: [{ number: 2, dependsOn: [1] }] } : undefined,
    settings: { agents: { reviewer: { kind: 'command', run: ['no-such-reviewer'] } } },
  });
  const first = night.record;
  expect(first.status).toBe('waiting');
  expect(first.needsYou).toMatchObject([{ text: expect.stringContaining('Install no-such-reviewer') }]);

  night.configure({});
  night.script(({ step, number, nth }) =>
    step === 'review' && number === 1 && nth === 1
      ? { verdict: 'changes', findings: [{ title: 'Typo', kind: 'defect' }] }
      : undefined,
  );
  await night.run();
  await night.ended();
  expect(night.record.id).not.toBe(first.id);
  expect(night.record.tasks).toMatchObject(
    first.tasks.map(({ pr }) => ({ pr, status: 'done', reviewsPending: false, challenge: 'approve' })),
  );
  expect(night.steps().filter((step) => step === 'implement')).toHaveLength(2);
  expect(night.originGit('show', `${night.task(2).branch}:task-1.txt`)).toBe('fix 1');
  expect(night.hub.pulls.map(({ body }) => body.includes('pending'))).toEqual([false, false]);
  expect(night.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(readFileSync(first.log, 'utf8')).toMatch(/Status:\W+complete[\s\S]*took over its reviews/);
});
