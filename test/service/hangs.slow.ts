import { serviceStatus } from '../../src/service/status.js';
import { eventually } from '../support/eventually.js';
import { makeBuild, newHome, pidsOf, stopAll } from './support.js';

const build = makeBuild('one');
afterAll(stopAll);

test.concurrent.each([
  ['worker', 'by itself'],
  ['server', 'by itself'],
  ['server', 'as its worker dies'],
])('a %s that hangs %s is replaced', async (part, when) => {
  const env = newHome();
  await build.start(env);
  const old = await pidsOf(env);
  process.kill(old[part], 'SIGSTOP');
  if (when === 'as its worker dies') process.kill(old.worker, 'SIGKILL');
  const pids = await eventually(async () => {
    const { running, pids } = await serviceStatus(env);
    return running && pids[part] !== old[part] && pids;
  }, `a new ${part}`);
  expect(pids.server === old.server).toBe(part === 'worker');
  await build.start(env);
  expect(await pidsOf(env)).toEqual(pids);
});
