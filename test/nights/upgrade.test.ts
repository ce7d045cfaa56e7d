import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/home/paths.js';
import { eventually, prepareNight } from '../support/night.js';
import { tempDir } from '../support/repo.js';
import { noted } from '../support/steering.js';

/** The built package as an earlier release, with another workflow version. */
function earlierRelease() {
  const root = tempDir();
  for (const name of ['dist', 'package.json']) cpSync(packageFile(name), join(root, name), { recursive: true });
  for (const name of ['node_modules', 'src']) symlinkSync(packageFile(name), join(root, name));
  for (const name of readdirSync(join(root, 'dist'), { recursive: true }).filter((name) => /\.js$/.test(name))) {
    const file = join(root, 'dist', name);
    writeFileSync(file, readFileSync(file, 'utf8').replace(/WORKFLOW_VERSION ?= ?\d+/, 'WORKFLOW_VERSION = 0'));
  }
  writeFileSync(join(root, 'dist', 'build-id'), 'earlier');
  return join(root, 'dist', 'nightshift.js');
}

test('a night in flight survives an upgrade, and no agent run is repeated', async () => {
  const night = await prepareNight({
    github: true,
    todo: ['Be done before', 'Be implementing', 'Be under review', 'Be challenged', 'Come after'],
    agent: async ({ step, number, until }) => {
      if (step === 'plan') return { tasks: [{ number: 5, dependsOn: [2] }] };
      if (step === { 2: 'implement', 3: 'review', 4: 'challenge' }[number]) await until('go');
    },
  });
  await execa(process.execPath, [earlierRelease(), 'start'], { cwd: night.repo, env: night.env, extendEnv: false });
  await eventually(() => [2, 3, 4].every((number) => night.calls(number).length === number - 1));
  await night.until(({ tasks }) => tasks[0].status === 'done');

  expect((await night.cli('service', 'start')).exitCode).toBe(0);
  await noted(night, 'Nightshift was upgraded');
  await night.until(({ timeline }) => timeline.filter(({ text }) => text.startsWith('Continued')).length === 3);
  night.raise('go');
  await night.ended();

  expect(night.statuses).toEqual(['done', 'done', 'done', 'done', 'done']);
  for (const number of [1, 2, 3, 4, 5]) expect(night.steps(number)).toEqual(['implement', 'review', 'challenge']);
  expect(night.steps().filter((step) => step === 'plan')).toHaveLength(1);
  expect(night.hub.pulls).toHaveLength(5);
  expect(night.record.rehearsal.result).toBe('green');
});
