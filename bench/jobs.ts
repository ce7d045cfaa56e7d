// Times a job's launch and its end. CPU time is the whole machine's, so run it on an idle one.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeProfile } from '../src/home/profile.js';
import { endJobs } from '../src/jobs/end.js';
import { listJobs } from '../src/jobs/list.js';
import { runJob } from '../src/jobs/run.js';

const LAUNCHES = 30;
const root = await mkdtemp(join(tmpdir(), 'nightshift-bench-'));
const repo = join(root, 'project');
const cwd = join(root, 'checkout');
const env = { PATH: process.env.PATH ?? '', HOME: join(root, 'home') };
for (const folder of [repo, cwd]) execFileSync('git', ['init', '-q', folder], { env });
const place = { home: join(root, 'state'), repoId: 'project', nightId: 'night' };
const run = (id: string, script: string, sandbox = true) =>
  runJob(makeProfile({ ...place, repo, gitDir: join(repo, '.git'), env, written: { sandbox }, choices: {} }), {
    id,
    kind: 'check',
    argv: ['sh', '-c', script],
    cwd,
    timeoutMs: 60_000,
  });
const busyMs = () => cpus().reduce((sum, { times }) => sum + times.user + times.sys, 0);
const row = (label: string, ms: number) => console.log(`${label.padEnd(56)}${(ms / 1000).toFixed(3)} s`);

try {
  for (const sandbox of [true, false]) {
    const times: number[] = [];
    const busy = busyMs();
    for (let n = 0; n < LAUNCHES; n++) {
      times.push(await time(async () => assert.equal((await run(`${sandbox}.${n}`, 'true', sandbox)).exitCode, 0)));
      // A night does other work between a task's jobs.
      await sleep(100);
    }
    const label = `one job, sandbox ${sandbox ? 'on' : 'off'}`;
    row(`${label}: median wall time`, times.sort((a, b) => a - b)[LAUNCHES / 2] ?? 0);
    row(`${label}: mean CPU time`, (busyMs() - busy) / LAUNCHES);
  }
  row('a job that prints 50 MB', await time(() => run('loud', 'head -c 50000000 /dev/zero')));
  const sleeper = run('sleeper', 'echo up; sleep 50');
  while (!(await isUp('sleeper'))) await sleep(10);
  row('ending a running job', await time(() => endJobs(place, 'sleeper')));
  await sleeper;
} finally {
  await rm(root, { recursive: true });
}

async function isUp(id: string): Promise<boolean> {
  const [job] = await listJobs(place, id);
  return job !== undefined && (await readFile(job.stdout, 'utf8')) !== '';
}

async function time(action: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await action();
  return performance.now() - began;
}
