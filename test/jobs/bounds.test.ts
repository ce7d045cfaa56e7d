import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { totalmem } from 'node:os';
import { jest } from '@jest/globals';
import fc from 'fast-check';
import { GB, MB, showSize, size } from '../../src/domain/size.js';
import { defaultMemory } from '../../src/jobs/policy/bounds.js';
import { watchBounds } from '../../src/jobs/runner/bounds.js';
import { watchDisks } from '../../src/jobs/runner/disk-use.js';
import { footprintIn, usageOnMac } from '../../src/jobs/runner/usage-macos.js';
import { howItEnded } from '../../src/project/shell.js';
import { testOnLinux } from '../support/linux.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { makeSite, sleeper } from './support.js';

const limits = { memory: '100MB', processes: 20, disk: '20MB', output: '1MB' };
const hold = (megabytes) =>
  `node -e 'globalThis.held = Buffer.alloc(${megabytes * MB}, 1); setTimeout(() => {}, 50_000)'`;
const fill = (path, megabytes) => `head -c ${megabytes * MB} /dev/zero > ${path}`;
const boundOf = ({ end, excess, exitCode }) => (end === 'exceeded' && exitCode === undefined ? excess.bound : end);

describe.each([true, false])('with sandbox: %s', (sandbox) => {
  const site = makeSite({ settings: { limits, sandbox } });

  test('memory is counted over all processes, also those that left their parent', async () => {
    const result = await site.sh(`(${hold(50)} &); ${hold(50)}`);
    expect(howItEnded(result)).toBe(
      'was ended by `limits.memory` for using over 100MB of memory (raise that setting to allow more)',
    );
  });

  test('a job with too many processes is ended, and none is left', async () => {
    const { sleep, count } = sleeper();
    expect(boundOf(await site.sh(`for each in $(seq 30); do ${sleep} & done; wait`))).toBe('processes');
    expect(count()).toBe(0);
  });

  test('a job that fills its worktree loses its large files and keeps its work, though it exits with 0', async () => {
    const result = await site.sh(`echo work > work.txt; ${fill('a.bin', 15)}; ${fill('"$TMPDIR/b"', 15)}`);
    expect(boundOf(result)).toBe('disk');
    expect(readdirSync(site.cwd).sort()).toEqual(['.git', 'README.md', 'work.txt']);
  });

  test('no more output is stored than the bound', async () => {
    const result = await site.sh('yes & yes >&2');
    expect([boundOf(result), statSync(result.stdout).size + statSync(result.stderr).size]).toEqual(['output', MB]);
  });
});

test('a job that filled its disk keeps tracked files, small new ones, older ones and all outside its worktree', async () => {
  const files = { 'README.md': 'a', 'data.bin': 'a' };
  const site = makeSite({ settings: { limits: { disk: '20MB' } }, files });
  const outside = tempDir();
  writeFiles(outside, { large: Buffer.alloc(2 * MB, 1) });
  writeFiles(site.cwd, { 'moved/older.bin': Buffer.alloc(3 * MB, 1) });
  const result = await site.sh(
    [
      `echo b > new; mv new README.md; ${fill('new', 3)}; mv new data.bin; mv moved kept; ln -s ${outside} link`,
      'mkdir -p package/flood; echo work > package/work.txt',
      `head -c ${12 * MB} /dev/zero | split -a 3 -b 4096 - package/flood/`,
      fill('kept/filler', 30),
    ].join('\n'),
  );
  expect(boundOf(result)).toBe('disk');
  const left = site.git('-C', site.cwd, 'status', '--short', '-uall').split('\n');
  expect(left.map((line) => line.trim())).toEqual([
    'M README.md',
    'M data.bin',
    '?? kept/older.bin',
    '?? link',
    '?? package/work.txt',
  ]);
  expect(readdirSync(outside)).toEqual(['large']);
});

testOnLinux('by default, a job may pass its share of memory while the machine has enough left', async () => {
  // The job is planned for a tiny container, and its runner sees what this machine has left.
  const container = jest.spyOn(process, 'constrainedMemory').mockReturnValue(100 * MB);
  const job = makeSite().sh(hold(100).replace('50_000', '1000'));
  expect(boundOf(await job.finally(() => container.mockRestore()))).toBe('exited');
});

testOnLinux('a job past its share of memory is ended once the machine runs short', async () => {
  const child = spawn('sleep', ['50']);
  const bounds = { memory: 1, memoryReserve: totalmem(), processes: 20, output: MB, folders: [{ limit: MB }] };
  const watch = watchBounds({ temp: tempDir(), bounds }, child.pid, { bytes: () => 0 }, watchDisks([]));
  await watch.passed.finally(() => child.kill());
  expect(await watch.settle()).toEqual({ bound: 'memory', limit: 1 });
});

testOnLinux("files in the job's own /tmp and /dev/shm count, as does one that is deleted but open", async () => {
  const site = makeSite({ settings: { limits } });
  const results = await Promise.all([
    site.sh(`${fill('/tmp/a', 15)}; ${fill('/dev/shm/b', 15)}; sleep 50`),
    site.sh(`${fill('/tmp/a', 30)}; sleep 50`, {}, site.withSettings({ limits: { memory: '20MB' } })),
    site.sh(`exec 3> gone; rm gone; while :; do ${fill('&3', 5).replace('> ', '>')}; sleep 0.1; done`),
  ]);
  expect(results.map(boundOf)).toEqual(['disk', 'memory', 'disk']);
});

testOnLinux('shared pages count once, and reserved addresses and files from before the job not at all', async () => {
  const site = makeSite({ settings: { limits } });
  await site.sh(fill('earlier.bin', 30), {}, site.withSettings({}));
  const forks = `perl -e '$held = "x" x ${20 * MB}; fork for 1..3; sleep 1'`;
  const reserves = `node -e 'new WebAssembly.Memory({ initial: 1, maximum: 65536 }); setTimeout(() => {}, 1000)'`;
  const churns = `for each in 1 2 3; do ${fill('passing.bin', 10)}; sleep 0.3; done`;
  const { end, out } = await site.sh(`${forks} & ${reserves} & ${churns}; wait; cat /proc/self/oom_score_adj`);
  expect([end, out]).toEqual(['exited', '1000\n']);
});

testOnLinux('of two jobs that share a folder, only the one that fills it is ended', async () => {
  const shared = tempDir();
  const site = makeSite({ settings: { limits, sandbox: { write: [shared] } } });
  const waitFor = (name) => `until [ -e ${shared}/${name} ]; do sleep 0.05; done`;
  const results = await Promise.all([
    site.sh(`touch ${shared}/ready; ${waitFor('filled')}; sleep 0.5`),
    site
      .sh(`${waitFor('ready')}; ${fill(`${shared}/draft`, 30)}; sleep 50`)
      .finally(() => site.sh(`touch ${shared}/filled`)),
  ]);
  expect(results.map(boundOf)).toEqual(['exited', 'disk']);
});

test("macOS's way of counting finds a job's descendants, and reads their footprints", async () => {
  const child = spawn('sh', ['-c', 'sh -c "sleep 50 & echo; wait" & wait'], { detached: true });
  await once(child.stdout, 'data');
  const usage = await usageOnMac(child.pid)().finally(() => process.kill(-child.pid, 'SIGKILL'));
  expect(usage.processes).toBe(3);
  expect(await usage.memory(GB)).toBeGreaterThan(0);
  const listing = 'Processes: 3 total\n2027/01/02 01:00:00\n\nPID    MEM\n12     1536M+\n13*    512K \n14     9G\n';
  expect(footprintIn(listing, new Set([12, 13]))).toBe(1536.5 * MB);
});

test.each([
  [64, 4, '12GB'],
  [16, 1, '12GB'],
  [16, 4, '4GB'],
  [8, 4, '3GB'],
  [2, 4, '768MB'],
])('a machine of %d GB with %d tasks at once gives a job %s', (machine, parallel, expected) => {
  expect(showSize(defaultMemory(machine * GB, parallel))).toBe(expected);
});

test('a size needs its unit, and is shown as it is written', () => {
  for (const wrong of [4, '4', '0GB', '-1GB', 'GB', '4 gallons']) expect(size.safeParse(wrong).success).toBe(false);
  expect(['1.5 GB', '1536m', '1.5GiB'].map((text) => size.parse(text))).toEqual(Array(3).fill(1.5 * GB));
  const sizes = fc.tuple(fc.integer({ min: 1, max: 1023 }), fc.constantFrom('KB', 'MB', 'GB', 'TB'));
  fc.assert(
    fc.property(sizes, (parts) => showSize(size.parse(parts.join(''))) === parts.join('')),
    { seed: 1 },
  );
});
