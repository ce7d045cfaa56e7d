import { serviceStatus } from '../../src/service/status.js';
import { eventually } from '../support/night.js';
import { makeBuild, newHome, pidsOf, stopAll } from './support.js';

const build = makeBuild('one');
afterAll(stopAll);

test.concurrent.each(['worker', 'server'])(
  'a %s that lives and does not answer is replaced',
  async (part) => {
    const env = newHome();
    await build.start(env);
    const old = await pidsOf(env);
    process.kill(old[part], 'SIGSTOP');
    const pids = await eventually(
      async () => {
        const { running, pids } = await serviceStatus(env);
        return running && pids[part] !== old[part] && pids;
      },
      `a new ${part}`,
      150_000,
    );
    expect(pids.server === old.server).toBe(part === 'worker');
    await build.start(env);
    expect(await pidsOf(env)).toEqual(pids);
  },
  200_000,
);
