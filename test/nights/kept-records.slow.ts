import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, prepareNight, serviceEnv } from '../support/night.js';
import { atWork, refused, typedIn } from '../support/remembered.js';
import { tempDir } from '../support/repo.js';
import { childIsAlive } from '../support/steering.js';

test('git clean takes nothing from a live night, or from a finished one', async () => {
  const night = await atWork();
  const { cli, json, ended } = typedIn(night.repo, night.env);
  night.git('clean', '-fdx');
  expect(await json('status')).toMatchObject({ id: night.record.id, status: 'running' });
  await eventually(() => existsSync(night.record.log), 'the log is written again');
  night.git('clean', '-fdx');
  expect((await cli('stop')).exitCode).toBe(0);
  night.raise('go-1');
  expect(await ended()).toMatchObject({ status: 'stopped', tasks: [{ status: 'done' }] });
  await night.closed();

  night.git('clean', '-fdx');
  const { page, log } = await json('report');
  for (const file of [page, log]) expect(readFileSync(file, 'utf8')).toContain('Add the parser');
  night.git('clean', '-fdx');
  expect(await cli('land', '--yes')).toMatchObject({ exitCode: 0 });
  expect(night.git('show', 'main:task-1.txt')).toBe('implement 1');
});

test('a night on an earlier local date is the latest, and a damaged old record stops nothing', async () => {
  const night = await prepareNight({ todo: ['Add the parser'] });
  const east = await typedIn(night.repo, { ...night.env, TZ: 'Etc/GMT-14' }).json('start', '--wait');
  const west = typedIn(night.repo, { ...night.env, TZ: 'Etc/GMT+12' });
  night.commit({ 'TODO.md': '- [ ] Add the lexer\n' });
  const second = await west.json('start', '--wait');
  expect(second.log < east.log).toBe(true);
  expect(await west.json('status')).toMatchObject({ id: second.id, tasks: [{ title: 'Add the lexer' }] });

  const damaged = join(night.repo, '.nightshift', 'night-2020-01-01.json');
  writeFileSync(damaged, '{"version": 1, "id"');
  const { exitCode, stdout } = await west.cli('start', '--wait');
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining(damaged)]);
});

test('a linked worktree sees the same night, which outlives the worktree that started it', async () => {
  const linked = join(tempDir(), 'feature');
  const night = await atWork({
    async start(night) {
      night.git('worktree', 'add', linked, '-b', 'feature');
      night.record = await typedIn(linked, night.env).json('start');
    },
  });
  const { cli, json, ended } = typedIn(night.repo, night.env);
  expect(await cli('start')).toMatchObject(refused('A night is already running'));
  expect(await json('status')).toMatchObject({ id: night.record.id, log: night.record.log });
  night.git('worktree', 'remove', '--force', linked);
  night.raise('go-1');
  const record = await ended();
  expect(record.blockers).toEqual([]);
  expect(record).toMatchObject({ status: 'complete', tasks: [{ status: 'done', pushed: true }] });
  expect([existsSync(linked), existsSync(record.log)]).toEqual([false, true]);
});

test('a night follows its repository through a rename, and a copy cannot stop it', async () => {
  const night = await atWork();
  const [copy, renamed] = [join(night.root, 'copy'), join(night.root, 'renamed')];
  cpSync(night.repo, copy, { recursive: true });
  expect(await typedIn(copy, night.env).json('stop', '--now')).toMatchObject({ status: 'stopped' });
  expect(await childIsAlive(night, 1)).toBe(true);

  renameSync(night.repo, renamed);
  night.raise('go-1');
  await eventually(async () => !(await childIsAlive(night, 1)));
  const { cli, ended } = typedIn(renamed, night.env);
  expect(await ended()).toMatchObject({ blockers: [], tasks: [{ status: 'done', evidence: 'checked' }] });
  expect(night.steps(1)).toEqual(['implement', 'review', 'challenge']);
  expect((await cli('logs', '1')).stdout).toContain('Did task 1');
  expect(await cli('land', '--yes')).toMatchObject({ exitCode: 0 });
  expect(existsSync(night.repo)).toBe(false);
});

test("stop closes a night whose state folder was deleted, and the next one goes on with its agent's work", async () => {
  const night = await atWork({ env: serviceEnv() });
  const { cli, json } = typedIn(night.repo, night.env);
  await night.until(({ tasks }) => tasks[0]?.step === 'Implement');
  await cli('service', 'stop');
  rmSync(night.env.NIGHTSHIFT_HOME, { recursive: true });
  await eventually(async () => !(await childIsAlive(night, 1)), 'its agent ends');
  expect((await cli('status')).stdout).toMatch(/Nothing runs this night.*nightshift stop/s);
  expect(await cli('status', '--watch')).toMatchObject(refused('nightshift stop'));
  expect(await cli('pause')).toMatchObject(refused('nightshift stop'));
  expect(await json('stop')).toMatchObject({ status: 'stopped', tasks: [{ status: 'stopped' }] });
  expect(night.log).toContain('Status: complete');

  night.script(() => {});
  await night.run();
  expect(night.git('show', 'nightshift/add-the-parser:draft-1.txt')).toBe('half done');
});
