import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../src/home/identity.js';
import { nightDir } from '../../src/home/paths.js';
import { bringServices } from '../../src/jobs/services.js';
import { makeRepo, tempDir } from '../support/repo.js';

function withServices() {
  const calls = join(tempDir(), 'calls');
  const profile = makeRepo({}, { origin: false }).profile({ services: { up: `echo up >> ${calls}` } });
  const ups = () => (existsSync(calls) ? readFileSync(calls, 'utf8').trim().split('\n').length : 0);
  return { profile, ups, folder: nightDir(profile) };
}

test('services come up once, and once more after a reboot', async () => {
  const { profile, ups, folder } = withServices();
  const twice = () => Promise.all([bringServices(profile, 'up'), bringServices(profile, 'up')]);
  await twice();
  expect(ups()).toBe(1);
  writeFileSync(join(folder, 'services-up.json'), JSON.stringify({ boot: 'the one before' }));
  await twice();
  expect(ups()).toBe(2);
});

test("a dead worker's `up` is waited for, and not run again", async () => {
  const { profile, ups, folder } = withServices();
  mkdirSync(folder, { recursive: true });
  const { pid } = spawn('sh', ['-c', 'sleep 0.5; echo 0 > services-up.status'], { cwd: folder });
  writeFileSync(
    join(folder, 'services-up.json'),
    JSON.stringify({ boot: identify(1)?.started ?? '', shell: identify(pid) }),
  );
  await bringServices(profile, 'up');
  expect([ups(), existsSync(join(folder, 'services-up.status'))]).toEqual([0, true]);
});
