import { readFileSync } from 'node:fs';
import { prepareNight } from '../support/night.js';
import { withCi } from '../support/workflow-files.js';

test('a night says whose CI has passed, has not run or is unknown, and land runs the rest', async () => {
  const { files, workflows } = withCi('only into main');
  const night = await prepareNight({
    github: true,
    files,
    todo: ['Be the parent', 'Be the child', 'Hold the night open'],
    agent: async ({ step, number, until }) => {
      if (step === 'plan') return { tasks: [{ number: 2, dependsOn: [1] }] };
      if (step === 'implement' && number === 3) await until('go');
    },
  });
  const { hub } = night;
  hub.workflows = workflows;
  hub.onRequest = () => {
    for (const { head } of hub.pulls) hub.setCheck(head, { name: 'bot', state: 'success', status: true });
  };
  await night.start();
  await night.until(({ tasks }) => tasks[0]?.ci && tasks[1].ci);
  expect([night.task(1).ci, night.task(2).ci]).toEqual(['pending', 'skipped']);
  hub.actions.start();
  await night.until(({ tasks }) => tasks[0].ci === 'green');
  hub.tokenLacks = ['checks', 'actions'];
  await night.until(({ tasks }) => tasks[0].ci === 'unknown');
  hub.tokenLacks = [];
  await night.until(({ tasks }) => tasks[0].ci === 'green' && tasks[1].ci === 'skipped');
  night.raise('go');
  await night.closed();
  expect(night.log).toContain('CI not run: ci.yml does not run on a stacked PR.');
  expect(night.log).toContain('CI unknown: The token may not read Actions.');
  expect(readFileSync(night.record.log.replace(/LOG-(.*)\.md$/, 'REPORT-$1.html'), 'utf8')).toContain('>CI not run<');

  hub.onRequest = hub.actions.start;
  expect(await night.cli('land', '--yes', '1', '2').then(({ exitCode }) => exitCode)).toBe(0);
  expect(hub.checks).toContainEqual(expect.objectContaining({ head: night.pull(2).head, name: 'test' }));
});
