import { prepareNight } from '../support/night.js';
import {
  act,
  commandIn,
  expectChecked,
  files,
  holding,
  needOf,
  prepareLeak,
  run,
  teammate,
} from '../support/rewrites.js';
import { DECISION } from '../support/scenarios.js';

test('after the whole history is rewritten between nights, finished and blocked work moves, with no origin', async () => {
  const night = await prepareLeak({
    origin: false,
    todo: ['Finish', 'Build on that', 'Ask first'],
    agent: ({ step, number, prompt, write }) => {
      if (step === 'plan') return { tasks: [{ number: 2, dependsOn: [1] }] };
      if (step !== 'implement' || number !== 3 || prompt.includes('Go ahead')) return;
      write('half.txt', 'half\n');
      return { outcome: 'blocked', blocker: { symptom: 'Unsure.', needs: 'A word.' } };
    },
  });
  await night.run();
  const rewrite = (message) => {
    const root = night.git('commit-tree', '-m', message, `${night.base}^{tree}`);
    night.git('reset', '--hard', root);
    return root;
  };
  const first = rewrite('Start again');
  await act(night, 'answer', 'B1', 'Go ahead');
  expect(night.statuses).toEqual(['done', 'done', 'done']);
  expect(holding(night.git, night.base)).toBe('');
  expect(files(night.git, night.task(3).branch)).toEqual(['README.md', 'TODO.md', 'half.txt', 'task-3.txt']);
  expect(night.record.needsYou).toEqual([]);

  const calls = night.calls().length;
  const second = rewrite('And again');
  await night.run();
  expect(night.statuses).toEqual(['done', 'done', 'done']);
  expect(holding(night.git, first)).toBe('');
  expect(night.git('rev-parse', `${night.task(2).branch}~2`)).toBe(second);
  expectChecked(night, [1, 2, 3]);
  expect(night.calls()).toHaveLength(calls);
  expect(night.record.rehearsal).toMatchObject({ result: 'green', base: second });
}, 240_000);

test("follow-ups leave a branch that the user has checked out, and keep others' commits", async () => {
  const night = await prepareNight({
    todo: ['Paint it'],
    data: DECISION,
    agent: async ({ step, nth, write, until, data }) => {
      if (step !== 'implement') return;
      if (nth === 3) await until('pushed');
      write(`coat-${nth}.txt`, `${nth}\n`);
      return { outcome: 'complete', commit: `feat: coat ${nth}`, decisions: nth === 1 ? [data] : [] };
    },
  });
  await night.run();
  const { branch, head } = night.task(1);
  const { id } = night.record.decisions.find(({ task }) => task === 1);
  const subjects = () => night.originGit('log', '--reverse', '--format=%s', `main..${branch}`).split('\n');
  night.git('switch', branch);
  teammate(night, branch, { 'theirs.txt': 'theirs\n' });
  await act(night, 'overrule', id, 'Go for blue');
  expect(night.git('rev-parse', 'HEAD')).toBe(head);
  expect(night.git('status', '--porcelain', '--untracked-files=no')).toBe('');
  expect(needOf(night, 1)).toContain(`is checked out in ${night.repo}`);

  run(night, commandIn(needOf(night, 1)));
  await act(night, 'retry', '1');
  expect(subjects()).toEqual(['feat: coat 1', 'By a teammate', 'feat: coat 2']);

  // While the next follow-up runs, its branch is rewritten on origin to take a file back.
  await night.cli('overrule', id, 'Go for green');
  await night.until(() => night.steps(1).filter((step) => step === 'implement').length === 3);
  night.originGit('update-ref', `refs/heads/${branch}`, `${branch}^`);
  night.raise('pushed');
  await night.closed();
  expect(subjects()).toEqual(['feat: coat 1', 'By a teammate']);
  expect(needOf(night, 1)).toContain('rewritten');
  teammate(night, branch, { 'more.txt': 'more\n' });
  await act(night, 'retry', '1');
  expect(subjects()).toEqual(['feat: coat 1', 'By a teammate', 'By a teammate', 'feat: coat 3']);
  expect(night.record.needsYou).toEqual([]);
  expectChecked(night, [1]);
}, 240_000);
