import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, prepareNight } from '../support/night.js';
import { beforeCleanup, scrubbedEnv, tempDir } from '../support/repo.js';
import { noted, reaches, signal } from '../support/steering.js';

const disk = tempDir();
const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=700m', 'nightshift-test', disk]).status === 0;

function fillToTheLastByte() {
  const { bavail, bsize } = statfsSync(disk);
  spawnSync('fallocate', ['-l', String(bavail * bsize - 2 ** 20), join(disk, 'filler')]);
  expect(() => {
    for (;;) appendFileSync(join(disk, 'filler'), Buffer.alloc(4096));
  }).toThrow(/ENOSPC/);
}

// Only root may mount.
(mounted ? test : test.skip)(
  "a full disk pauses the night with a clear line, and room again does not undo a pause of the user's",
  async () => {
    // The checkout, the worktrees, the jobs and Temporal's database all share it.
    const env = { ...scrubbedEnv(), NIGHTSHIFT_HOME: join(disk, 'state') };
    const night = await prepareNight({
      env,
      todo: ['Meet the full disk', 'Wait for room'],
      settings: { parallel: 1 },
      agent: async ({ step, until }) => void (step === 'implement' && (await until('full'))),
    });
    beforeCleanup(async () => {
      await night.cli('service', 'stop');
      execFileSync('umount', ['--lazy', disk]);
      execFileSync('umount', ['--lazy', night.root]);
    });
    cpSync(night.root, join(disk, 'root'), { recursive: true });
    execFileSync('mount', ['--bind', join(disk, 'root'), night.root]);

    await night.start();
    const reserves = [join(night.repo, '.nightshift'), join(env.NIGHTSHIFT_HOME, 'service')];
    await eventually(() => night.steps(1).length > 0 && reserves.every((at) => existsSync(join(at, '.reserve'))));
    fillToTheLastByte();
    night.raise('full');
    await night.until(({ status }) => status === 'paused');
    expect(night.log).toMatch(/The disk that holds .* filled up, which paused the night/);
    expect((await night.cli('status')).stdout).toMatch(/filled\s+up/);
    expect(night.statuses).toEqual(['running', 'todo']);

    await signal(night, 'pause');
    rmSync(join(disk, 'filler'));
    await Promise.all([noted(night, 'room again'), noted(night, 'Paused: running'), reaches(night, 1, 'done')]);
    expect([night.record.status, night.record.needsYou]).toEqual(['paused', []]);

    await night.cli('resume');
    await night.ended();
    expect(night.statuses).toEqual(['done', 'done']);
    expect(night.log).toContain('disk has room again');
    expect(night.log).not.toContain('stopped early');
    expect(night.originGit('show', `${night.task(1).branch}:task-1.txt`)).toMatch(/^implement/);
    night.git('fsck', '--strict');
  },
);
