import { withCi } from '../support/workflow-files.js';
import { letTimePass, morningWithCi, STACK, states } from './ci-support.js';
import { morningAfter } from './support.js';

const ONE = STACK.slice(0, 1);
const failing = () => 'failure';
const wasTested = ({ hub }) =>
  hub.pulls
    .filter(({ state }) => state === 'merged')
    .map(({ head }) => hub.checks.some((job) => job.head === head && job.name === 'test' && job.state === 'success'));

test.each([
  ['plain', {}],
  ['only into main', {}],
  ['only into main', { methods: ['squash'], deletesBranches: true }],
  ['only into main', { methods: ['rebase'] }],
  ['only into main', { protection: { required: ['test'] } }],
  ['only into main', { tokenLacks: ['checks'] }],
  ['not on drafts', {}],
  ['not on drafts', { protection: { required: ['test'] } }],
  ['not on drafts', { methods: ['rebase'] }],
  ['once ready', {}],
  ['half on drafts', {}],
  ['never on a push', { protection: { upToDate: true } }],
])('with CI %s and %j, a stack lands, and each PR was tested as it merged', async (kind, world) => {
  const morning = await morningWithCi(kind, { world });
  morning.originGit('config', 'receive.denyNonFastForwards', 'true');
  expect(await morning.land([], { timeoutMs: 100_000 })).toMatchObject({ checks: 'green', landed: { length: 2 } });
  expect([wasTested(morning), morning.rehearsals()]).toEqual([[true, true], 0]);
});

test.each(['plain', 'once ready'])('CI that is %s runs on the commit that the night pushed', async (kind) => {
  const morning = await morningWithCi(kind);
  await morning.land();
  expect(morning.hub.pulls.map(({ head }) => head)).toEqual(morning.tasks.map(({ head }) => head));
});

test("a bot's status is no leave to merge before Actions has started", async () => {
  const morning = await morningWithCi('plain', { tasks: ONE, result: failing, ran: false });
  await expect(morning.land()).rejects.toThrow('CI failed');
});

test.each(['only for docs', 'disabled'])('a workflow that is %s is not waited for', async (kind) => {
  const morning = await morningWithCi(kind);
  expect(await morning.land()).toMatchObject({ landed: { length: 2 } });
  expect(morning.user.said.join('\n')).not.toContain('waits for');
});

test('CI that skips itself on a ready PR lets it merge, and that is said', async () => {
  const morning = await morningWithCi('only for a bot', { tasks: ONE });
  expect(await morning.land()).toMatchObject({ landed: { length: 1 } });
  expect(morning.user.said.join('\n')).toContain('skipped');
});

test('CI that never starts stops the landing within minutes, and the advice gets it going', async () => {
  const morning = await morningWithCi('only into main', { tasks: ONE, ran: false });
  letTimePass(morning);
  await expect(morning.land([], { timeoutMs: 3_600_000 })).rejects.toMatchObject({
    message: expect.stringMatching(/did not start .*ci\.yml/),
    repair: expect.stringContaining('reopen'),
  });
  morning.hub.actions.emit('reopened', morning.hub.pull(1));
  morning.hub.actions.start();
  await morning.land([], { timeoutMs: 3_600_000 });
  expect(wasTested(morning)).toEqual([true]);
});

test('a run that waits for approval stops the landing at once', async () => {
  const morning = await morningWithCi('plain', { tasks: ONE, ran: false });
  morning.hub.actions.addRun(morning.tasks[0].head, { state: 'action_required' });
  await expect(morning.land([], { timeoutMs: 2000 })).rejects.toThrow(/waits for a person.*ci\.yml/);
});

test('a required check that was skipped since another job failed has not passed', async () => {
  const world = { protection: { required: ['test'] } };
  const morning = await morningWithCi('plain', { tasks: ONE, ran: false, world });
  morning.hub.actions.addRun(morning.tasks[0].head, { jobs: { build: 'failure', test: 'skipped' } });
  await expect(morning.land()).rejects.toThrow(/CI failed .*build/);
});

test.each([
  [['checks'], 'success', /other apps/],
  [['checks'], 'failure', /CI failed/],
  [['checks', 'actions'], 'success', /Actions/],
  [['statuses'], 'success', /statuses/],
])('a token without %j merges nothing over a failure that it cannot see', async (tokenLacks, result, why) => {
  const morning = await morningWithCi('plain', { tasks: ONE, result: () => result, world: { tokenLacks } });
  morning.hub.setCheck(morning.tasks[0].head, {
    name: 'other',
    state: 'failure',
    status: tokenLacks[0] === 'statuses',
  });
  letTimePass(morning);
  await expect(morning.land([], { timeoutMs: 3_600_000 })).rejects.toThrow(why);
});

test.each([[[]], [['checks']]])('a repository with no CI lands at once (token without %j)', async (tokenLacks) => {
  const morning = await morningAfter(STACK, { world: { tokenLacks } });
  expect(await morning.land()).toMatchObject({ landed: { length: 2 } });
  expect(morning.user.said.join('\n')).not.toContain('waits for');
});

test('another provider gets time to start, and one that is no longer in use holds nothing up for good', async () => {
  const morning = await morningAfter(ONE, { onBase: [{ '.circleci/config.yml': 'version: 2.1\n' }] });
  const { hub, user, tasks } = morning;
  hub.setCheck(tasks[0].head, { name: 'bot', state: 'success', status: true });
  user.hear = (line) =>
    line.includes('waits for') &&
    hub.setCheck(tasks[0].head, { name: 'ci/circleci: test', state: 'failure', status: true });
  await expect(morning.land()).rejects.toThrow('CI failed');
  hub.checks.pop();
  letTimePass(morning);
  await morning.land([], { timeoutMs: 3_600_000 });
  expect(states(morning)).toEqual(['merged']);
});

test('a token without Actions cannot tell whether the workflows have run', async () => {
  const morning = await morningWithCi('plain', { tasks: ONE, ran: false, world: { tokenLacks: ['actions'] } });
  await expect(morning.land()).rejects.toMatchObject({ repair: 'Give the token read access to Actions.' });
});

test('another provider that passed over a stacked PR is started for it', async () => {
  const morning = await morningAfter(STACK);
  const { hub, user, tasks } = morning;
  hub.setCheck(tasks[0].head, { state: 'success', status: true });
  letTimePass(morning);
  const wait = user.hear;
  user.hear = (line) => {
    const { head } = hub.refresh(hub.pull(2));
    if (head === tasks[1].head) wait(line);
    else hub.setCheck(head, { state: 'failure', status: true });
  };
  expect((await morning.land([], { timeoutMs: 3_600_000 })).stopped?.cause).toContain('CI failed');
});

test('a provider that reports on the default branch is due, and a bot does not speak for it', async () => {
  const morning = await morningAfter(ONE, { onBase: [{ '.circleci/config.yml': 'version: 2.1\n' }] });
  const { hub, base } = morning;
  hub.setCheck(base, { name: 'ci/circleci: test', state: 'success', status: true });
  letTimePass(morning);
  await expect(morning.land([], { timeoutMs: 3_600_000 })).rejects.toThrow(/did not start .*CircleCI/);
  hub.setCheck(hub.refresh(hub.pull(1)).head, { name: 'ci/circleci: test', state: 'success', status: true });
  expect(await morning.land()).toMatchObject({ landed: { length: 1 } });
});

test('a provider that is no longer in use is waited for once', async () => {
  const morning = await morningAfter(STACK, { onBase: [{ '.travis.yml': 'language: c\n' }] });
  letTimePass(morning);
  expect(await morning.land([], { timeoutMs: 3_600_000 })).toMatchObject({ landed: { length: 2 } });
  expect(morning.user.said.filter((line) => line.includes('waits for'))).toEqual([expect.stringMatching(/^Task 1/)]);
});

test('a push workflow with a path filter is due, and its run holds for a later commit that starts none', async () => {
  const { files, workflows } = withCi('on a push of a');
  const morning = await morningAfter(ONE, { onBase: [files], world: { workflows } });
  const { hub, tasks } = morning;
  await expect(morning.land([], { timeoutMs: 1 })).rejects.toThrow('checks to start (ci.yml)');
  const run = hub.actions.addRun(tasks[0].head, { event: 'push', state: 'pending' });
  morning.pushTo(tasks[0].branch, { notes: 'Notes\n' });
  await expect(morning.land([], { timeoutMs: 1 })).rejects.toThrow('its checks (ci.yml)');
  run.state = 'failure';
  await expect(morning.land()).rejects.toThrow('CI failed');
  run.state = 'success';
  expect(await morning.land()).toMatchObject({ landed: { length: 1 } });
});

test.each(['not on drafts', 'half into main'])(
  'CI that is %s runs though only a bot is required, and its failure stops the landing once',
  async (kind) => {
    const result = ({ number }) => (number === 2 ? 'failure' : 'success');
    const morning = await morningWithCi(kind, { result, world: { protection: { required: ['bot'] } } });
    expect((await morning.land()).stopped?.cause).toMatch(/^CI failed on \S+\/2: test/);
    expect(await morning.land()).toMatchObject({ landed: { length: 1 } });
    expect(morning.user.said.join('\n')).toMatch(/2\. .*CI failed/);
  },
);

test("a squashed parent's files make no workflow due for its child", async () => {
  const tasks = [{ files: { 'docs/a': 'a\n' } }, STACK[1]];
  const morning = await morningWithCi('only for docs', { tasks, world: { methods: ['squash'] } });
  morning.hub.actions.addRun(morning.tasks[0].head, { jobs: { test: 'success' } });
  expect(await morning.land([], { timeoutMs: 2000 })).toMatchObject({ landed: { length: 2 } });
});

test('undo takes back a task to which land has pushed, and nothing else has changed', async () => {
  const morning = await morningWithCi('not on drafts', { tasks: ONE, result: failing });
  const { git, originGit, tasks, base } = morning;
  const before = [git('for-each-ref', 'refs/heads'), git('config', '--local', '--list')];
  await expect(morning.land()).rejects.toThrow('CI failed');
  expect(originGit('rev-parse', `${tasks[0].branch}^`)).toBe(tasks[0].head);
  expect([git('for-each-ref', 'refs/heads'), git('config', '--local', '--list')]).toEqual(before);
  await morning.undo('1');
  expect([states(morning), originGit('for-each-ref', '--format=%(objectname)', 'refs/heads')]).toEqual([
    ['closed'],
    base,
  ]);
});
