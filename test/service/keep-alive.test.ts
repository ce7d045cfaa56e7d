import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { jest } from '@jest/globals';
import { isAlive } from '../../src/home/identity.js';
import { serviceFile } from '../../src/service/files.js';
import { keepAlive } from '../../src/service/keep-alive.js';
import { eventually } from '../support/eventually.js';
import { scrubbedEnv } from '../support/repo.js';

beforeAll(() => void jest.spyOn(console, 'error').mockImplementation(() => {}));

/** Keeps a part alive until it runs, and gives what was done on the way. */
async function untilItRuns(state) {
  const [env, stop, done] = [scrubbedEnv(), new AbortController(), []];
  mkdirSync(serviceFile(env), { recursive: true });
  const ledger = { state, update: async (change) => void Object.assign(state, change) };
  const keeping = keepAlive(ledger, {
    part: 'server',
    env,
    stop: stop.signal,
    command: async () => done.push('start') && ['sleep', '600'],
    afterDeath: async () => void done.push('after its death'),
  });
  await eventually(() => isAlive(state.server));
  stop.abort();
  await keeping;
  return done;
}

test('a part that dies while it is being adopted is treated like any that dies', async () => {
  const server = { pid: spawnSync('true').pid, started: 'as one that is gone' };
  expect(await untilItRuns({ server })).toEqual(['after its death', 'start']);
});

test('a part that never ran is just started', async () => {
  expect(await untilItRuns({})).toEqual(['start']);
});
