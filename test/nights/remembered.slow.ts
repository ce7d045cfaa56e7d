import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/home/paths.js';
import { eventually, serviceEnv } from '../support/night.js';
import { atWork, typedIn } from '../support/remembered.js';
import { tempDir } from '../support/repo.js';
import { childIsAlive } from '../support/steering.js';

test('a live night is found when even its stored record is deleted', async () => {
  const night = await atWork();
  const { cli, ended } = typedIn(night.repo, night.env);
  await cli('service', 'stop');
  for (const folder of ['.nightshift', '.git/nightshift']) rmSync(join(night.repo, folder), { recursive: true });
  expect((await cli('stop', '--now')).exitCode).toBe(0);
  expect(await ended()).toMatchObject({ id: night.record.id, status: 'stopped', tasks: [{ status: 'stopped' }] });
});

test("start closes a night whose files are gone while its workflow still holds the repository's lease", async () => {
  const night = await atWork({ env: serviceEnv() });
  await night.cli('service', 'stop');
  rmSync(join(night.env.NIGHTSHIFT_HOME, 'repos'), { recursive: true });
  const { log } = night.record;
  night.script(() => {});
  await night.run();
  expect(night.statuses).toEqual(['done']);
  expect(readFileSync(log, 'utf8')).toContain('Status: complete');
});

test('stop reaches a night from a shell with another state folder and another Temporal', async () => {
  const night = await atWork();
  const { cli, ended } = typedIn(night.repo, { ...serviceEnv(), TEMPORAL_ADDRESS: '127.0.0.1:1' });
  expect(await cli('stop', '--now')).toMatchObject({ exitCode: 0 });
  expect(await ended()).toMatchObject({ status: 'stopped', endedBy: 'stop --now' });
});

test('a night goes on after the package that started it has moved', async () => {
  const [before, after] = ['before', 'after'].map((name) => join(tempDir(), name));
  mkdirSync(before);
  for (const name of ['dist', 'package.json']) cpSync(packageFile(name), join(before, name), { recursive: true });
  for (const name of ['node_modules', 'src']) symlinkSync(packageFile(name), join(before, name));
  const runFrom = (folder, { repo: cwd, env }, ...args) =>
    execa(process.execPath, [join(folder, 'dist', 'nightshift.js'), ...args], { cwd, env, extendEnv: false });
  const night = await atWork({ env: serviceEnv(), start: (night) => runFrom(before, night, 'start') });
  renameSync(before, after);
  night.raise('go-1');
  await eventually(async () => !(await childIsAlive(night, 1)));
  const { stdout } = await runFrom(after, night, 'status', '--watch', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ status: 'complete', tasks: [{ status: 'done', evidence: 'checked' }] });
});
