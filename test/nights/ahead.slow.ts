import { eventually, prepareNight, serviceEnv } from '../support/night.js';
import { earlierRelease } from '../support/release.js';
import { holding, noted, temporal } from '../support/steering.js';

const item = (title, number, after) =>
  `- [ ] ${title}\n  Done when: \`test -f task-${number}.txt\` passes\n${after ? `  After: ${after}\n` : ''}`;

const showsStep = (night, numbers, step) =>
  night.until(({ tasks }) => numbers.every((number) => tasks.find((task) => task.number === number)?.step === step));

test("explicit items start while the planner works, and the planner's answer still applies", async () => {
  const titles = ['Kept', 'Dropped', 'Stacked', 'Read anew', 'Parked'];
  const night = await prepareNight({
    todo: `${titles.map((title, at) => item(title, at + 1)).join('')}- [ ] Vague\n`,
    settings: { parallel: 6 },
    agent: async ({ step, until }) => {
      if (step !== 'plan') return undefined;
      await until('plan');
      return {
        tasks: [
          { number: 2, drop: 'It is done already.' },
          { number: 3, dependsOn: [1] },
          { number: 4, reading: 'Only the parser.' },
          { number: 5, park: 'It needs a change to CI.' },
        ],
      };
    },
  });
  const running = night.run();
  await showsStep(night, [1, 2, 3, 4, 5], 'Waiting for the plan');
  expect(night.steps().sort()).toEqual([...Array(5).fill('implement'), 'plan']);
  night.raise('plan');
  await running;

  expect(night.statuses).toEqual(['done', 'skipped', 'done', 'done', 'blocked', 'done']);
  expect(night.steps(1)).toEqual(['implement', 'review', 'challenge']);
  expect(night.steps().filter((step) => step === 'plan')).toHaveLength(1);
  expect(night.task(3)).toMatchObject({ dependsOn: [1], baseCommit: night.task(1).head });
  expect(night.calls(4)[1].task.body).toContain('Only the parser.');
  expect(night.pushed()).toEqual(['kept', 'read-anew', 'stacked', 'vague'].map((slug) => `nightshift/${slug}`));
  expect(night.git('branch', '--list', 'nightshift/dropped', 'nightshift/parked')).toBe('');
  expect([night.hasWorktree(2), night.hasWorktree(5)]).toEqual([false, false]);
});

test("dependents start on their parents' candidates, and nothing that a review turned down is published", async () => {
  const night = await prepareNight({
    github: true,
    todo: ['Fixed', 'Clean child', 'Fixed too', 'Clashing child', 'Blocked', 'Orphan', 'Approved', 'Plain child']
      .map((title, at, all) => item(title, at + 1, at % 2 && String(all[at - 1])))
      .join(''),
    settings: { parallel: 4, limits: { blockedInARow: 9 } },
    agent: async ({ step, number, nth, reason, read, write, fs, until, raised }) => {
      const isParent = number % 2 === 1;
      if (step === 'implement' && isParent && number < 7) write(`rejected-${number}.txt`, 'oops\n');
      if (step === 'implement' && number === 4) write('task-3.txt', 'the child was here\n');
      if (step === 'fix' && isParent) fs.rmSync(`rejected-${number}.txt`, { force: true });
      if (reason === 'merge' && read('task-3.txt').includes('<<<<<<<')) write('task-3.txt', 'both\n');
      if (step !== 'review' || !isParent) return undefined;
      await until('review');
      const objects = number === 5 ? !raised('mended') : nth === 1 && number < 7;
      return objects ? { verdict: 'changes', findings: [{ title: 'Wrong', kind: 'breaks-task' }] } : undefined;
    },
  });
  const running = night.run();
  await showsStep(night, [2, 4, 6, 8], "Waiting for its parent's review");
  night.raise('review');
  await running;

  expect(night.statuses).toEqual(['done', 'done', 'done', 'done', 'blocked', 'blocked', 'done', 'done']);
  for (const number of [2, 4, 8]) {
    const { branch, head } = night.task(number);
    expect(night.originGit('rev-parse', `${branch}^`)).toBe(night.task(number - 1).head);
    expect(night.originGit('log', '--name-only', branch)).not.toContain('rejected');
    expect(night.task(number)).toMatchObject({ receipt: { commit: head }, challenge: 'approve' });
    expect(night.task(number).provisional).toBeUndefined();
  }
  expect(night.originGit('show', `${night.task(2).branch}:task-1.txt`)).toBe('fix 1');
  expect(night.originGit('show', `${night.task(4).branch}:task-3.txt`)).toBe('both');
  expect([2, 4, 8].map((number) => night.steps(number).join(' '))).toEqual([
    'implement review challenge',
    'implement fix review challenge',
    'implement review challenge',
  ]);
  expect([night.git('branch', '--list', 'nightshift/orphan'), night.hasWorktree(6)]).toEqual(['', false]);
  const [, draft] = /`git show (\w+)` has it/.exec(
    night.record.timeline.findLast(({ text }) => /draft/.test(text)).text,
  );
  expect(night.git('show', `${draft}:task-6.txt`)).toBe('implement 1');

  night.raise('mended');
  await night.cli('retry', 'blocked');
  await night.until(({ tasks, status }) => status === 'complete' && tasks[5].status === 'done');
  expect(night.task(6).baseCommit).toBe(night.task(5).head);
});

/** Odd tasks have their first candidate turned down, on `review`. Even ones build on them, and hold on until `go`. */
async function slowChildren({ step, number, nth, write, fs, folder, until }) {
  if (step === 'implement' && number % 2 === 0) {
    write(`draft-${number}.txt`, 'half\n');
    write(`${folder}/holding-${number}`, '');
    await until('go');
  }
  if (number % 2 !== 1) return undefined;
  if (step === 'implement') write('rejected.txt', 'oops\n');
  if (step === 'fix') fs.rmSync('rejected.txt');
  if (step !== 'review' || nth > 1) return undefined;
  await until('review');
  return { verdict: 'changes', findings: [{ title: 'Wrong', kind: 'defect' }] };
}

test('a draft that is cut short is kept on the fixed parent, and one whose workflow is terminated is dropped', async () => {
  const todo = [item('Parent', 1), item('Skipped', 2, 'Parent'), item('Other', 3), item('Terminated', 4, 'Other')];
  const night = await prepareNight({ todo: todo.join(''), agent: slowChildren });
  await night.start();
  await Promise.all([holding(night, 2), holding(night, 4)]);
  night.raise('review');
  await night.until(({ tasks }) => tasks[0].status === 'done' && tasks[2].status === 'done');
  await night.cli('skip', 2);
  await temporal(night, 'terminate', '-w', `${night.record.temporal.workflowId}/terminated`);
  await night.ended();

  expect(night.statuses).toEqual(['done', 'skipped', 'done', 'stopped']);
  expect(night.git('rev-parse', 'nightshift/skipped^')).toBe(night.task(1).head);
  expect(night.git('diff', '--name-only', night.task(1).head, 'nightshift/skipped')).toBe('draft-2.txt');
  expect(night.git('log', '--branches', '--name-only')).not.toContain('rejected.txt');
  expect(night.log).toContain('Dropped the draft');
});

test("the planner's answer still applies to tasks that were ahead of it during an upgrade", async () => {
  const night = await prepareNight({
    env: serviceEnv(),
    todo: ['Kept', 'Dropped', 'Read anew', 'Touched'].map((title, at) => item(title, at + 1)).join(''),
    agent: async ({ step, number, nth, write, folder, until }) => {
      if (step === 'implement' && nth === 1) {
        write(`draft-${number}.txt`, '');
        write(`${folder}/holding-${number}`, '');
        await until('go');
      }
      if (step !== 'plan') return undefined;
      await until('plan');
      return {
        tasks: [
          { number: 2, drop: 'It is done already.' },
          { number: 3, reading: 'Only the parser.' },
          { number: 4, drop: 'You are doing it yourself.' },
        ],
      };
    },
  });
  const starting = earlierRelease()(night, 'start');
  await Promise.all([1, 2, 3, 4].map((number) => holding(night, number)));
  const mine = night.git('commit-tree', '-p', 'main', '-m', 'Mine', 'main^{tree}');
  night.git('update-ref', 'refs/heads/nightshift/touched', mine);
  await night.cli('service', 'start');
  await noted(night, 'was upgraded');
  night.raise('plan');
  await night.until(({ planned }) => planned);
  night.raise('go');
  await Promise.all([starting, night.ended()]);

  expect(night.statuses).toEqual(['done', 'skipped', 'done', 'skipped']);
  expect(night.git('rev-parse', 'nightshift/touched')).toBe(mine);
  expect(night.steps(1)).toEqual(['implement', 'review', 'challenge']);
  expect(night.calls(3).findLast(({ step }) => step === 'implement').task.body).toContain('Only the parser.');
  expect(night.originGit('ls-tree', '--name-only', 'nightshift/read-anew')).not.toContain('draft-3.txt');
  expect(night.git('branch', '--list', 'nightshift/dropped')).toBe('');
  expect(night.hasWorktree(2)).toBe(false);
});

test('a dependent that is on a candidate goes on through an upgrade, and still leaves that candidate', async () => {
  const todo = item('Parent', 1) + item('Child', 2, 'Parent');
  const night = await prepareNight({ env: serviceEnv(), todo, agent: slowChildren });
  await earlierRelease()(night, 'start');
  await Promise.all([holding(night, 2), eventually(() => night.calls(1).length === 3)]);
  await night.cli('service', 'start');
  await noted(night, 'Continued');
  night.raise('review');
  night.raise('go');
  await night.ended();

  expect(night.statuses).toEqual(['done', 'done']);
  expect(night.steps(2)).toEqual(['implement', 'review', 'challenge']);
  expect(night.originGit('rev-parse', 'nightshift/child^')).toBe(night.task(1).head);
  expect(night.originGit('log', '--name-only', 'nightshift/child')).not.toContain('rejected.txt');
});

test('work that was kept at a stop is reviewed before a dependent builds on it', async () => {
  const night = await prepareNight({
    todo: item('Parent', 1) + item('Child', 2, 'Parent'),
    agent: async ({ step, number, nth, write, folder, until }) => {
      if (number !== 1) return undefined;
      if (step === 'implement' && nth > 1) return { outcome: 'complete' };
      if (step === 'fix') return { outcome: 'blocked', blocker: { symptom: 'It cannot be fixed.', needs: 'Help.' } };
      if (step !== 'review') return undefined;
      write(`${folder}/holding-1`, '');
      await until('review');
      return { verdict: 'changes', findings: [{ title: 'Wrong', kind: 'breaks-task' }] };
    },
  });
  await night.start();
  await holding(night, 1);
  await showsStep(night, [2], "Waiting for its parent's review");
  expect((await night.cli('stop', '--now')).stdout).toMatch(/task 2 .* its draft is dropped/i);
  await night.closed();
  expect((await night.cli('retry', '2')).stderr).toContain('nightshift retry parent');

  night.raise('review');
  await night.run();
  expect(night.statuses).toEqual(['blocked', 'blocked']);
  expect(night.steps(2)).not.toContain('review');
  expect(night.git('branch', '--list', 'nightshift/child')).toBe('');
});

test('a task that is added with `After:` builds on that task, and one that names none is refused', async () => {
  const night = await prepareNight({
    todo: ['Add the parser'],
    agent: async ({ step, number, until }) => void (step === 'implement' && number === 1 && (await until('go'))),
  });
  await night.start();
  const refused = await night.cli('add', 'Use it\nAfter: Add the printer');
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining('"Add the printer" names no task')]);
  await night.cli('add', 'Use it\nAfter: Add the parser\nDone when: `test -f task-2.txt` passes');
  night.raise('go');
  await night.ended();
  expect(night.statuses).toEqual(['done', 'done']);
  expect(night.task(2)).toMatchObject({ dependsOn: [1], baseCommit: night.task(1).head, evidence: 'proven' });
});
