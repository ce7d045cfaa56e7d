import { openTask } from '../../src/morning/open.js';
import { saveRecord } from '../../src/record/store.js';
import { morningAfter, runRepair } from './support.js';

const LEAK = { 'customers.csv': 'ada,ada@example.com\n' };
const STACK = [
  { files: { a: 'a\n', shared: 'one\n' } },
  { files: { shared: 'two\n' }, on: 1 },
  { files: { c: 'c\n' } },
];

const everHad = (git, path) => git('log', '--full-history', '--format=%h', 'main', '--', path) !== '';

function forcePushFromElsewhere(morning, commit) {
  const teammate = morning.teammate('main');
  teammate.git('reset', '--hard', commit);
  teammate.push({ later: '' });
}

test.each([
  ['on GitHub, by merge', { world: { methods: ['merge'] } }],
  ['on GitHub, by squash', { world: { methods: ['squash'] } }],
  ['in the checkout', { github: false, origin: true }],
  ['with no origin', { github: false }],
])('%s, a commit that was taken off main stays off, and the tasks land as shown', async (_, options) => {
  const morning = await morningAfter(STACK, { ...options, onBase: [LEAK] });
  const { git, hub, user, base } = morning;
  git('reset', '--hard', `${base}~`);
  if (hub || options.origin) git('push', '--force', 'origin', 'main');
  git('reflog', 'expire', '--expire=now', '--all');

  await morning.land(['1']);
  expect(await morning.land()).toMatchObject({ checks: 'green', landed: { length: 2 } });
  const main = hub ? morning.originGit : git;
  expect([everHad(main, 'customers.csv'), main('show', 'main:shared')]).toEqual([false, 'two']);
  expect(user.said.filter((line) => /^\d\. /.test(line)).map((line) => line.split(' · ').slice(2, 4))).toEqual(
    ['2 files, +2 −1', '1 file, +1 −1', '1 file, +1 −0'].map((size) => [
      size,
      expect.stringMatching(/^WITHOUT commit \w+, which was taken off main$/),
    ]),
  );
  if (hub) expect(hub.pulls.map(({ state }) => state).join()).toBe('closed,closed,closed,merged,merged,merged');
  expect(await morning.memory()).toEqual(['merged', 'merged', 'merged']);
});

test('a main that still holds what origin lost is refused, and the repair keeps its later commits', async () => {
  const morning = await morningAfter(STACK, { github: false, origin: true, onBase: [LEAK] });
  morning.commit({ mine: '' });
  forcePushFromElsewhere(morning, `${morning.base}~`);
  const refusal = await morning.land().catch((error) => error);
  expect(refusal.message).toContain('Your main still holds commit');
  runRepair(morning, refusal);
  expect(await morning.land()).toMatchObject({ landed: { length: 3 } });
  expect(['customers.csv', 'mine', 'later'].map((path) => everHad(morning.git, path))).toEqual([false, true, true]);
});

test('a commit that was taken off main here, and not yet on origin, is not brought back', async () => {
  const morning = await morningAfter(STACK.slice(0, 1), { github: false, origin: true, onBase: [LEAK] });
  morning.git('reset', '--hard', `${morning.base}~`);
  const refusal = await morning.land().catch((error) => error);
  expect(refusal.message).toContain('that your main no longer has');
  runRepair(morning, refusal, 1);
  await openTask(morning.profile, '1', morning.user);
  await morning.land();
  for (const repair of morning.user.said.filter((line) => line.includes('still holds')))
    runRepair(morning, { repair }, 1);
  expect(morning.git('log', '--all', '--format=%h', '--', 'customers.csv')).toBe('');
  expect(['customers.csv', 'a'].map((path) => everHad(morning.git, path))).toEqual([false, true]);
});

test('after a rewrite of all history, and a prune, only the own commits land', async () => {
  const morning = await morningAfter(STACK, { github: false, origin: true, onBase: [LEAK, { kept: '' }] });
  const { git } = morning;
  git('checkout', '-q', '--orphan', 'fresh');
  morning.commit({ 'customers.csv': null }, 'Start afresh');
  git('branch', '-M', 'main');
  git('push', '--force', 'origin', 'main');
  git('reflog', 'expire', '--expire=now', '--all');
  git('gc', '--quiet', '--prune=now');
  expect(await morning.land([], { method: 'squash' })).toMatchObject({ landed: { length: 3 } });
  expect(['customers.csv', 'kept', 'c'].map((path) => everHad(git, path))).toEqual([false, true, true]);
});

test('with no origin, a commit from after the night that a task took in stays off too', async () => {
  const morning = await morningAfter(STACK.slice(0, 1), { github: false });
  const { git, base, tasks } = morning;
  morning.commit(LEAK);
  git('switch', '-q', tasks[0].branch);
  git('merge', '--no-edit', 'main');
  git('switch', '-q', 'main');
  git('reset', '--hard', base);
  await morning.land();
  expect(['customers.csv', 'a'].map((path) => everHad(git, path))).toEqual([false, true]);
});

test('a force-push while the checks are awaited is seen before the merge', async () => {
  const morning = await morningAfter(STACK.slice(0, 1), { onBase: [LEAK] });
  const { hub, user, tasks } = morning;
  hub.setCheck(tasks[0].head, { state: 'pending' });
  user.hear = (line) => {
    if (line.includes('waits for its checks (')) forcePushFromElsewhere(morning, `${morning.base}~`);
    if (line.includes('replaces')) hub.setCheck(hub.pull(2).head, { state: 'success' });
  };
  await morning.land();
  expect(['customers.csv', 'a'].map((path) => everHad(morning.originGit, path))).toEqual([false, true]);
  expect(user.said).toContain('Changed since you were asked: task 1.');
});

test('work that needs the withdrawn file is refused, under Needs you', async () => {
  const morning = await morningAfter([{ files: { 'customers.csv': 'ada\nbob\n' } }], { onBase: [LEAK] });
  forcePushFromElsewhere(morning, `${morning.base}~`);
  await expect(morning.land()).rejects.toMatchObject({ repair: expect.stringContaining('nightshift retry task-1') });
  expect([everHad(morning.originGit, 'customers.csv'), morning.hub.pulls.length]).toEqual([false, 1]);
  expect((await morning.stored()).needsYou).toMatchObject([{ task: 1 }]);
});

test('a parent whose squash was force-pushed off does not come back with its child', async () => {
  const morning = await morningAfter([{ files: LEAK }, { files: { b: 'b\n' }, on: 1 }], {
    world: { methods: ['merge', 'squash'] },
  });
  await morning.land(['1'], { method: 'squash' });
  morning.git('pull', '--ff-only');
  forcePushFromElsewhere(morning, morning.base);
  await morning.land([], { method: 'merge' });
  expect(['customers.csv', 'b'].map((path) => everHad(morning.originGit, path))).toEqual([false, true]);
});

test('a branch that the night has moved already takes the place of its PR', async () => {
  const morning = await morningAfter(STACK.slice(0, 1), { onBase: [LEAK] });
  const { git, tasks, base } = morning;
  git('reset', '--hard', `${base}~`);
  git('push', '--force', 'origin', 'main');
  git('rebase', '--onto', 'main', base, tasks[0].branch);
  const record = await morning.stored();
  Object.assign(record.tasks[0], { movedFrom: tasks[0].head, head: git('rev-parse', 'HEAD'), pushed: false });
  await saveRecord(morning.profile, record);
  await morning.land();
  expect(morning.originGit('rev-parse', 'main^2')).toBe(record.tasks[0].head);
  expect(morning.user.said.filter((line) => line.includes('still holds'))).toEqual([
    expect.stringContaining('on origin still holds commit'),
  ]);
});
