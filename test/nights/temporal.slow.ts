import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, prepareNight, runNight, serviceEnv } from '../support/night.js';
import { changedRelease } from '../support/release.js';
import { writeFiles } from '../support/repo.js';
import { childIsAlive, holding, holdsOn, noted, reaches, signal, temporal } from '../support/steering.js';

const blocksUntilAnswered = async ({ step, title, prompt, until }) => {
  if (step === 'implement' && title === 'Hold on') await until('go');
  else if (step === 'implement' && !prompt.includes('The user answers'))
    return { outcome: 'blocked', blocker: { symptom: 'Unsure.', needs: 'A word.' } };
};

const idOf = (night, number) =>
  [night.record.temporal.workflowId, number && night.task(number).slug].filter(Boolean).join('/');
const reset = (night, number, type, ...more) =>
  temporal(night, 'reset', '-w', idOf(night, number), '--type', type, '--reason', 'Try', ...more);
const noneRuns = (night) =>
  eventually(async () => {
    const query = `ExecutionStatus = 'Running' AND WorkflowId STARTS_WITH '${idOf(night)}'`;
    return (await temporal(night, 'list', '--query', query)).length === 0;
  });

describe('a request', () => {
  test('that the night refuses fails, with the reason', async () => {
    const night = await prepareNight({ github: true, todo: ['Hold on', 'Ask'], agent: blocksUntilAnswered });
    await night.start();
    await night.until(({ tasks }) => tasks[1].status === 'blocked');
    night.script(({ step, title, until }) => {
      if (step !== 'implement') return;
      if (title === 'Hold on') return until('go');
      const options = ['red', 'blue'].map((name) => ({ name, pros: '', cons: '' }));
      const decision = { question: 'Which colour?', options, chose: 'red', why: 'Loud.', reverse: 'Blue.' };
      return import('node:fs').then(
        (fs) => fs.writeFileSync('a', '') ?? { outcome: 'complete', decisions: [decision] },
      );
    });
    await night.cli('answer', 'B1', 'Go on');
    await reaches(night, 2, 'done');
    night.hub.mergePull(night.pull(2).number, { squash: true });
    const { exitCode, stderr } = await night.cli('overrule', night.record.decisions.at(-1).id, 'Blue');
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/Task 2 has merged.*Write a new task/s)]);
    night.raise('go');
    expect((await night.ended()) && night.record.needsYou).toEqual([]);
  });

  test('is taken although another reopens the night at the same moment', async () => {
    const night = await runNight({ todo: ['Ask', 'Ask too'], agent: blocksUntilAnswered });
    const answers = await Promise.all(['B1', 'B2'].map((id) => night.cli('answer', id, 'Go on')));
    expect(answers.map(({ exitCode, stderr }) => exitCode && stderr)).toEqual([0, 0]);
    await night.until(({ status, tasks }) => status === 'complete' && tasks.every((task) => task.status === 'done'));
    expect(night.record.blockers.map(({ answer }) => answer)).toEqual(['Go on', 'Go on']);
  });
});

describe('a Reset', () => {
  test('of a task that is in a fix ends it, and nothing is pushed', async () => {
    const night = await prepareNight({
      todo: ['Be fixed'],
      agent: async ({ step, nth, write, folder, until }) => {
        if (step === 'review' && nth === 1)
          return { verdict: 'changes', findings: [{ title: 'Wrong', kind: 'defect' }] };
        if (step !== 'fix') return;
        write('half.txt', 'half written\n');
        write(`${folder}/holding-1`, '');
        await until('never');
      },
    });
    await night.start();
    await holding(night, 1);
    await reset(night, 1, 'FirstWorkflowTask');
    await night.ended();
    expect([night.statuses, night.pushed(), night.hasWorktree(1)]).toEqual([['stopped'], [], true]);
    expect(night.record.needsYou).toMatchObject([{ task: 1, text: expect.stringContaining('Reset is not supported') }]);
    night.script(() => {});
    await night.cli('retry', 1, '--wait');
    await reaches(night, 1, 'done');
  });

  test.each(['FirstWorkflowTask', 'LastWorkflowTask'])(
    'of a running night to its %s ends it, and keeps the work',
    async (type) => {
      const night = await prepareNight({ todo: ['Be running'], agent: holdsOn });
      await night.start();
      await holding(night, 1);
      await reset(night, undefined, type);
      await night.ended();
      expect([night.record.endedBy, night.statuses, night.pushed()]).toEqual(['a Reset in Temporal', ['stopped'], []]);
      expect(night.log).toContain('Reset is not supported');
      expect([night.git('show', 'nightshift/be-running:draft-1.txt'), await childIsAlive(night, 1)]).toEqual([
        'half done',
        false,
      ]);
    },
  );

  test("of an earlier night's task ends tonight's of the same name, and tonight hears of it", async () => {
    const night = await prepareNight({ todo: ['Be running'], agent: holdsOn });
    await night.start();
    await holding(night, 1);
    const { runId } = (await temporal(night, 'describe', '-w', idOf(night, 1))).workflowExecutionInfo.execution;
    await night.cli('stop', '--now');
    await night.closed();
    await night.start();
    await eventually(() => night.steps(1).length === 2);
    await reset(night, 1, 'FirstWorkflowTask', '-r', runId);
    await night.ended();
    expect(night.task(1).note).toContain('Reset is not supported');
  });

  test('of a terminated night leaves the repository free for the next', async () => {
    const night = await prepareNight({ todo: ['Be running'], agent: holdsOn });
    await night.start();
    await holding(night, 1);
    await temporal(night, 'terminate', '-w', idOf(night));
    await night.closed();
    await reset(night, undefined, 'LastWorkflowTask');
    await noneRuns(night);
    const { events } = await temporal(night, 'show', '-w', idOf(night));
    expect(events.at(-1).workflowExecutionTerminatedEventAttributes.reason).toContain('Reset is not supported');
    night.raise('go-1');
    expect((await night.run()).statuses).toEqual(['done']);
  });
});

test('the list tells nights and tasks apart by status, and each link names its own night', async () => {
  const night = await runNight({
    todo: ['Be done', 'Ask'],
    agent: ({ step, number }) =>
      step === 'implement' && number === 2
        ? { outcome: 'blocked', blocker: { symptom: 'Unsure.', needs: 'A word.' } }
        : undefined,
  });
  await noneRuns(night);
  const first = night.record;
  const listed = async (status) => {
    const query = `NightshiftNight = '${first.id}' AND NightshiftRepository = 'project' AND NightshiftStatus = '${status}'`;
    return (await temporal(night, 'list', '--query', query)).map(({ execution }) => execution);
  };
  expect(await listed('done')).toMatchObject([{ workflowId: idOf(night, 1) }]);
  expect(await listed('blocked')).toMatchObject([{ workflowId: idOf(night, 2) }]);
  const [{ runId }] = await listed('complete');
  expect(first.temporal.ui.endsWith(`/${runId}`)).toBe(true);
  expect(night.log).toContain(first.temporal.ui);
  expect((await night.run()).record.temporal.ui).not.toContain(runId);
});

test('status shows a signal that was ignored', async () => {
  const night = await prepareNight({ todo: ['Be running'], agent: holdsOn });
  await night.start();
  await signal(night, 'stop', '{"task": 3}');
  await signal(night, 'skip', '99');
  await noted(night, 'no task 99');
  expect((await night.cli('status')).stdout).toMatch(/stop was ignored.*skip was ignored: there is no task 99/s);
  night.raise('go-1');
  await night.ended();
  expect([night.record.status, ...night.statuses]).toEqual(['complete', 'done']);
});

test('a skip ends a push that is under way', async () => {
  const night = await prepareNight({ github: true, todo: ['Be pushed slowly'] });
  const pidFile = join(night.folder, 'pushing');
  const hook = `#!/bin/sh\necho $$ > ${pidFile}\nwhile [ -e ${pidFile} ]; do sleep 0.1; done\n`;
  writeFiles(night.origin, { 'hooks/pre-receive': hook });
  await night.start();
  await eventually(() => existsSync(pidFile));
  await night.cli('skip', 1);
  await night.ended();
  const hooks = execFileSync('ps', ['-axww', '-o', 'args'], { encoding: 'utf8' });
  expect(hooks).not.toContain(night.origin);
  expect([night.statuses, night.pushed(), night.hub.pulls]).toEqual([['skipped'], [], []]);
});

test('a step that hangs blocks its task, and one that waits for a slow service does not', async () => {
  const night = await prepareNight({
    env: serviceEnv(),
    todo: ['Hang'],
    settings: { limits: { stall: '5s' }, services: { up: 'sleep 7' } },
  });
  await changedRelease(['prove: true', 'prove: await new Promise(() => {})'])(night, 'start');
  await night.ended();
  expect(night.record.blockers).toMatchObject([{ task: 1, symptom: expect.stringContaining('hung') }]);
});

test("a fault in the night's workflow closes the night with that cause, and frees the lease", async () => {
  const night = await prepareNight({ env: serviceEnv(), todo: ['Be done'] });
  await changedRelease(["'Rehearse the merge order'", 'null.label'])(night, 'start');
  await night.ended();
  expect(night.record.needsYou.at(0).text).toMatch(/a fault in Nightshift: .*label.*nightshift start/);
  await noneRuns(night);
});
