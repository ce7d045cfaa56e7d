import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { prepareNight } from '../support/night.js';
import { writeFiles } from '../support/repo.js';

const blocksOnce = ({ step, nth, title, raised }) =>
  step === 'implement' && title.startsWith('Hard') && !raised('easy')
    ? { outcome: 'blocked', blocker: { symptom: `Not now, try ${nth}.`, needs: 'Another try.' } }
    : undefined;

async function followUp(night, ...args) {
  night.raise('easy');
  const { stdout, stderr } = await night.cli(...args, '--wait', '--json');
  if (!stdout) throw new Error(stderr);
  await night.closed();
}

test('the follow-ups of a night with --no-push push nothing', async () => {
  const night = await prepareNight({ github: true, todo: ['Plain one', 'Hard one'], agent: blocksOnce });
  await night.run('--no-push');
  await followUp(night, 'retry', '2');
  await followUp(night, 'fix', '1', 'Say more.');
  expect([night.statuses, night.task(1).instruction]).toEqual([['done', 'done'], expect.stringContaining('Say more.')]);
  expect([night.pushed(), night.hub.pulls, night.record.needsYou]).toEqual([[], [], []]);
});

test("a task keeps its own night's --no-push when a later night takes it over", async () => {
  const night = await prepareNight({
    github: true,
    todo: ['Hard and local', 'Hard and pushed', 'Local'],
    agent: blocksOnce,
  });
  await night.run('--no-push', '--only', '1');
  await night.run('--only', '2');
  await followUp(night, 'retry', 'hard-and-local');
  expect(night.record.tasks.at(-1)).toMatchObject({ slug: 'hard-and-local', status: 'done' });
  expect(night.pushed()).toEqual([]);

  await night.run('--no-push', '--only', '3');
  await followUp(night, 'retry', 'hard-and-pushed');
  await followUp(night, 'fix', 'local', 'Say more.');
  expect(night.pushed()).toEqual(['nightshift/hard-and-pushed']);
});

test('a follow-up keeps the --base and --tasks of its night', async () => {
  const night = await prepareNight({ github: true, agent: blocksOnce });
  night.git('switch', '-c', 'develop');
  writeFiles(night.repo, { 'tonight.md': '- [ ] Hard one\n' });
  night.git('add', 'tonight.md');
  night.git('commit', '-m', 'docs: list the work');
  night.git('push', '-u', 'origin', 'develop');
  await night.run('--base', 'develop', '--tasks', 'tonight.md');
  writeFiles(night.repo, { 'tonight.md': '- [ ] Hard one\n  Use the parser.\n' });
  night.git('commit', '-am', 'docs: say how');
  night.git('push');
  await followUp(night, 'retry', '1');
  expect([night.record.setup.base.branch, night.pull(1).base]).toEqual(['develop', 'develop']);
  expect(night.calls(1).at(-1).task.body).toContain('Use the parser.');

  expect((await night.cli('land', '--yes')).exitCode).toBe(0);
  expect((await night.cli('tick')).stdout).toContain('Ticked');
  expect(readFileSync(join(night.repo, 'tonight.md'), 'utf8')).toContain('[x] Hard one');
});

test('a follow-up keeps the --force of its night, and goes on when its task file is gone', async () => {
  const night = await prepareNight({ settings: { setup: 'false' }, agent: blocksOnce });
  const file = join(night.folder, 'tonight.md');
  writeFiles(night.folder, { 'tonight.md': '- [ ] Hard one\n' });
  await night.run('--force', '--tasks', file);
  rmSync(file);
  await followUp(night, 'retry', '1');
  expect(night.steps(1).filter((step) => step === 'implement')).toHaveLength(2);
});

const reviewsLate = ({ role, step, raised, unavailable }) =>
  void (
    role === 'reviewer' &&
    step !== 'ping' &&
    !raised('back') &&
    unavailable(new Date(Date.now() + 3_600_000).toISOString())
  );

test("a task whose review is left to the next night keeps its own night's flag there", async () => {
  const night = await prepareNight({
    github: true,
    todo: ['Local', 'Public'],
    settings: { agents: { standIn: false } },
    agent: reviewsLate,
  });
  await night.run('--no-push', '--only', '1');
  await night.run('--only', '2');
  night.raise('back');
  await night.run('--no-push');
  expect(night.record.tasks.map(({ reviewsPending }) => reviewsPending)).toEqual([false, false]);
  await followUp(night, 'fix', 'public', 'Say more.');
  expect(night.pushed()).toEqual(['nightshift/public']);
  expect(night.originGit('rev-parse', 'nightshift/public')).toBe(night.task(2).head);
});

test("a running night with --no-push says that it cannot push another night's fix, and its offer does", async () => {
  const night = await prepareNight({
    github: true,
    todo: ['Public', 'Slow'],
    agent: async ({ step, title, until }) => void (step === 'implement' && title === 'Slow' && (await until('go'))),
  });
  await night.run('--only', '1');
  await night.start('--no-push');
  await night.cli('fix', 'public', 'Say more.');
  night.raise('go');
  await night.closed();
  expect(night.record.needsYou).toMatchObject([{ text: expect.stringContaining('pushes nothing') }]);
  await followUp(night, ...night.record.needsYou[0].actions[0].args);
  const { head } = night.record.tasks.find(({ slug }) => slug === 'public');
  expect([night.pushed(), night.record.needsYou]).toEqual([['nightshift/public'], []]);
  expect(night.originGit('rev-parse', 'nightshift/public')).toBe(head);
});

test('a follow-up keeps --parallel and --adversarial, and leaves a --base that origin has deleted', async () => {
  const night = await prepareNight({ github: true, todo: ['Hard one'], agent: blocksOnce });
  night.git('branch', 'develop');
  night.git('push', 'origin', 'develop');
  await night.run('--base', 'develop', '--parallel', '1', '--adversarial', 'thorough');
  night.originGit('branch', '-D', 'develop');
  await followUp(night, 'retry', '1');
  expect(parse(night.record.setup.settings)).toMatchObject({ parallel: 1, adversarial: 'thorough' });
  expect([night.pull(1).base, night.record.needsYou]).toEqual(['main', []]);
});
