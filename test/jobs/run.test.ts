import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { endJobs } from '../../src/jobs/end.js';
import { listJobs } from '../../src/jobs/list.js';
import { runJob } from '../../src/jobs/run.js';
import { eventually } from '../support/eventually.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { makeSite, sleeper } from './support.js';

/** The runner above a job's process, found by walking up from it. */
function runnerOf(command) {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => /^\s*(\d+)\s+(\d+) (.*)/.exec(line) ?? []);
  let row = rows.findLast(([, , , args]) => args?.trim() === command);
  while (!row[3].endsWith('dist/runner.js')) row = rows.find(([, pid]) => pid === row[2]);
  return Number(row[1]);
}

const escaped = (command) =>
  `node -e "require('child_process').spawn('sh', ['-c', 'exec ${command}'], {detached: true, stdio: 'inherit'}).unref()"`;

describe.each([true, false])('with the sandbox set to %s', (sandbox) => {
  const site = makeSite({ settings: { sandbox } });

  test('a job gets its input and files, and leaves its output and exit status', async () => {
    const argv = [
      'sh',
      '-c',
      'cat /dev/stdin "$0/note"; echo one > /dev/stderr; echo two > /dev/stderr; exit 3',
      '{{files}}',
    ];
    const result = await site.sh('', { argv, stdin: 'in ', files: { note: 'file' } });
    expect(result).toMatchObject({ end: 'exited', exitCode: 3, out: 'in file', err: 'one\ntwo\n', denials: [] });
  });

  test('a missing program is 127, and a signal is 128 and its number', async () => {
    expect((await site.sh('', { argv: ['no-such-program'] })).exitCode).toBe(127);
    expect((await site.sh('kill -TERM $$')).exitCode).toBe(143);
  });

  test('a job that exits 0 on SIGTERM still ends as a timeout', async () => {
    const { sleep, count } = sleeper();
    const result = await site.sh(`trap 'exit 0' TERM; ${sleep} & wait`, { timeoutMs: 300 });
    expect([result.end, result.exitCode, count()]).toEqual(['timeout', undefined, 0]);
  });

  test('children that hold its output or left its session end with the job', async () => {
    const { sleep, count } = sleeper();
    expect(await site.sh(`${sleep} & ${escaped(sleep)}`)).toMatchObject({ end: 'exited', exitCode: 0 });
    await eventually(() => count() === 0);
  });

  test('when its runner is killed a job dies with it, and is lost', async () => {
    const [held, loose] = [sleeper(), sleeper()];
    const spec = site.spec(`${escaped(loose.sleep)}; ${held.sleep}`);
    const running = site.run(spec);
    await eventually(() => held.count() === 1 && loose.count() === 1);
    process.kill(runnerOf(held.sleep), 'SIGKILL');
    expect((await running).end).toBe('lost');
    await eventually(() => held.count() + loose.count() === 0);
    expect((await site.run(spec)).end).toBe('lost');
  });

  test('ending a prefix kills its jobs and bars later ones, and spares the others', async () => {
    const { sleep, count } = sleeper();
    const running = ['t2.a', 't21.a'].map((id) => site.sh(sleep, { id }));
    await eventually(() => count() === 2);
    await endJobs(site.profile, 't2.');
    expect(await running[0]).toMatchObject({ end: 'killed' });
    expect(count()).toBe(1);
    expect(await site.sh('echo ran', { id: 't2.b' })).toMatchObject({ end: 'killed', out: '' });
    const listed = await listJobs(site.profile, 't2');
    expect(Object.fromEntries(listed.map(({ id, running }) => [id, running]))).toEqual({
      't2.a': false,
      't21.a': true,
    });
    await endJobs(site.profile, 't21.');
    expect([(await running[1]).end, count()]).toEqual(['killed', 0]);
  });
});

const site = makeSite({
  env: { DATABASE_PASSWORD: 'hunter-two' },
  settings: { env: { SECRET: '$DATABASE_PASSWORD' } },
});

test('overlapping and later attempts share one run', async () => {
  const spec = site.spec('echo run >> runs; echo $$');
  const results = await Promise.all([site.run(spec), site.run(spec), site.run(spec)]);
  results.push(await site.run(spec));
  expect(readFileSync(join(site.cwd, 'runs'), 'utf8')).toBe('run\n');
  for (const result of results) expect(result).toEqual(results[0]);
});

test('a job that is ended as it starts never survives', async () => {
  const { sleep, count } = sleeper();
  const running = site.sh(sleep, { id: 't3.a' });
  await eventually(async () => (await listJobs(site.profile, 't3.')).length > 0);
  await endJobs(site.profile, 't3.');
  expect([(await running).end, count()]).toEqual(['killed', 0]);
});

test.concurrent('a silent job is ended, and one that keeps talking is not', async () => {
  const [silent, talking] = await Promise.all([
    site.sh('echo start; sleep 50', { silenceMs: 400 }),
    site.sh('for n in $(seq 50); do echo $n >&2; sleep 0.1; done', { silenceMs: 4000 }),
  ]);
  expect([silent.end, talking.end]).toEqual(['silent', 'exited']);
});

test.concurrent('an answer counts although the job lingers, unless more output follows it', async () => {
  const [answered, retracted] = await Promise.all([
    site.sh('echo work; printf do; sleep 0.3; printf "ne\\n\\n"; sleep 50', { lastLine: '^done$' }),
    site.sh('echo done; sleep 0.5; echo more; sleep 3.2', { lastLine: '^done$' }),
  ]);
  expect([answered.end, answered.exitCode, retracted.end]).toEqual(['answered', undefined, 'exited']);
});

test.concurrent('time in which the runner is frozen does not count as silence', async () => {
  const { sleep, count } = sleeper();
  const running = site.sh(`${sleep} & until [ -e woken ]; do sleep 0.05; done; sleep 0.3`, { silenceMs: 6000 });
  await eventually(() => count() === 1);
  const runner = runnerOf(sleep);
  process.kill(runner, 'SIGSTOP');
  await pause(6100);
  process.kill(runner, 'SIGCONT');
  writeFiles(site.cwd, { woken: '' });
  expect((await running).end).toBe('exited');
});

test('200 KB of input and 50 MB of output pass through', async () => {
  const spec = site.spec("cat; yes '' | head -c 50000000", { stdin: 'x'.repeat(200_000), lastLine: '^done$' });
  expect(statSync((await runJob(site.profile, spec)).stdout).size).toBe(50_200_000);
});

test('a finished job leaves no secret and no temp folder', async () => {
  const result = await site.sh('[ "$SECRET" ] && printf %s "$TMPDIR"');
  const folder = dirname(result.stdout);
  expect(result.exitCode).toBe(0);
  for (const name of readdirSync(folder)) expect(readFileSync(join(folder, name), 'utf8')).not.toContain('hunter-two');
  await eventually(() => !existsSync(result.out));
});

test('a state folder with a long path works', async () => {
  const deep = makeSite({ env: { NIGHTSHIFT_HOME: join(tempDir(), 'long name '.repeat(20)) } });
  expect((await deep.sh('true')).exitCode).toBe(0);
});

test('a deleted worktree fails the job, and a bad id is an error', async () => {
  const cwd = join(site.root, 'gone');
  expect(await site.sh('true', { cwd })).toMatchObject({ exitCode: 127, err: expect.stringContaining(cwd) });
  await expect(site.sh('true', { id: '../up' })).rejects.toThrow('"../up"');
});
