import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { withExposedPorts } from '../support/exposed.js';
import { nightshift, prepareNight, serviceEnv } from '../support/night.js';
import { holding, holdsOn, noted, signal } from '../support/steering.js';

test('a night goes on, and no agent runs twice, as its server gets a new key and is then hidden for good', async () => {
  const env = serviceEnv();
  const exposed = await withExposedPorts(env);
  const night = await prepareNight({
    env: exposed,
    todo: ['Be running', 'Wait'],
    settings: { parallel: 1 },
    agent: holdsOn,
  });
  const restarts = () => night.record.timeline.filter(({ text }) => text.includes('goes on from its record')).length;
  const startService = async (env) => {
    const { stdout, stderr } = await nightshift(['service', 'start', '--json'], { env, cwd: night.repo });
    return stdout ? JSON.parse(stdout) : stderr;
  };
  expect((await night.start()).output).toContain('cannot be hidden');
  await holding(night, 1);
  await signal(night, 'pause');

  await night.until(({ status }) => status === 'paused');
  const { codec } = await night.service();
  rmSync(join(env.NIGHTSHIFT_HOME, 'key'));
  expect((await startService(exposed)).codec).not.toBe(codec);
  await noted(night, 'Continued');
  expect([restarts(), night.record.status]).toEqual([1, 'paused']);

  expect((await startService(env)).codec).toBeNull();
  await night.cli('service', 'stop');
  expect(await startService(exposed)).toContain('other accounts could read');
  expect((await startService(env)).running).toBe(true);
  for (const number of [1, 2]) night.raise(`go-${number}`);
  await night.cli('resume');
  await night.ended();
  expect(night.statuses).toEqual(['done', 'done']);
  expect(night.steps(1)).toEqual(['implement', 'review', 'challenge']);
});

test('a night that was told to stop still stops under a new key', async () => {
  const env = await withExposedPorts(serviceEnv());
  const night = await prepareNight({ env, todo: ['Be running', 'Wait'], settings: { parallel: 1 }, agent: holdsOn });
  await night.start();
  await holding(night, 1);
  await night.cli('stop');
  await noted(night, 'Stopping');

  rmSync(join(env.NIGHTSHIFT_HOME, 'key'));
  await night.cli('service', 'start');
  await noted(night, 'Continued');
  for (const number of [1, 2]) night.raise(`go-${number}`);
  await night.ended();
  expect([night.record.endedBy, ...night.statuses]).toEqual(['stop', 'done', 'stopped']);
});
