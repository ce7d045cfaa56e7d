import { runNight } from '../support/night.js';

test('a task that cannot be made to fit leaves the merge order, with what is stacked on it', async () => {
  const night = await runNight({
    github: true,
    todo: ['Write the file', 'Write it otherwise', 'Build on that', 'Write it a third way', 'And a fourth'],
    agent: ({ step, number, reason, write }) => {
      if (step === 'plan') return { tasks: [{ number: 1 }, { number: 2 }, { number: 3, dependsOn: [2] }] };
      if (reason === 'merge' && number === 2)
        return { outcome: 'blocked', blocker: { symptom: 'They contradict each other.', needs: 'Choose one.' } };
      if (step === 'implement' || step === 'fix') write(number === 3 ? 'other.txt' : 'same.txt', `${step} ${number}\n`);
    },
  });
  expect(night.statuses).toEqual(['done', 'done', 'done', 'done', 'done']);
  expect(night.record.mergeOrder).toEqual([1, 4, 5]);
  expect(night.record.rehearsal).toMatchObject({ result: 'green', order: [1, 4, 5] });
  expect(night.record.needsYou).toEqual([
    expect.objectContaining({ task: 2, text: expect.stringContaining('same.txt') }),
  ]);

  expect(night.pull(2).base).toBe('main');
  expect(night.originGit('show', `${night.task(2).branch}:same.txt`)).toBe('implement 2');
  expect(night.hasWorktree(2)).toBe(false);

  for (const number of [4, 5])
    expect(night.steps(number)).toEqual(['implement', 'review', 'challenge', 'fix', 'review']);
  expect(night.pull(4).base).toBe(night.task(1).branch);
  expect(night.pull(5).base).toBe(night.task(4).branch);
  expect(night.task(4).size.files).toBe(2);
});
