import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { withExposedPorts } from '../support/exposed.js';
import { eventually, nightshift, prepareNight, serviceEnv } from '../support/night.js';
import { holding, holdsOn, signal } from '../support/steering.js';

test('a night goes on, and no agent runs twice, as its server is exposed, gets a new key and is hidden again', async () => {
  const env = serviceEnv();
  const night = await prepareNight({ env, todo: ['Be running', 'Wait'], settings: { parallel: 1 }, agent: holdsOn });
  const exposed = await withExposedPorts(env);
  const restarts = () => night.record.timeline.filter(({ text }) => text.includes('goes on from its record')).length;
  const startService = async (env) => {
    const { stdout, stderr } = await nightshift(['service', 'start', '--json'], { env, cwd: night.repo });
    return { ...JSON.parse(stdout), stderr };
  };
  await night.start();
  await holding(night, 1);
  await signal(night, 'pause');

  await night.cli('service', 'stop');
  const first = await startService(exposed);
  expect(first).toMatchObject({ codec: expect.any(String), stderr: expect.stringContaining('payloads are encrypted') });
  await night.until(({ status }) => restarts() === 1 && status === 'paused');

  rmSync(join(env.NIGHTSHIFT_HOME, 'key'));
  expect((await startService(exposed)).codec).not.toBe(first.codec);
  await night.until(() => restarts() === 2);

  expect((await startService(env)).codec).toBeNull();
  for (const number of [1, 2]) night.raise(`go-${number}`);
  await eventually(
    async () => (await night.cli('resume')).exitCode === 0 || (await night.latest()).status === 'complete',
  );
  await night.ended();
  expect(night.statuses).toEqual(['done', 'done']);
  expect(night.steps(1)).toEqual(['implement', 'review', 'challenge']);
});
