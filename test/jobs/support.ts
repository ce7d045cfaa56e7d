import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { worktreesDir } from '../../src/home/paths.js';
import { runJob } from '../../src/jobs/run.js';
import { makeRepo, scrubbedEnv } from '../support/repo.js';

/** A repository with one task's worktree, and ways to run jobs in it. */
export function makeSite({ settings = {}, env = {}, files = undefined } = {}) {
  const made = makeRepo(files, { origin: false, env: { ...scrubbedEnv(), ...env } });
  const cwd = join(worktreesDir(made.repo), 'task');
  made.git('worktree', 'add', '-b', 'nightshift/task', cwd);
  const profile = made.profile(settings);
  let count = 0;
  const spec = (script, more = {}) => ({
    id: `t1.job${++count}`,
    kind: 'check',
    argv: ['sh', '-c', script],
    cwd,
    timeoutMs: 60_000,
    ...more,
  });
  const run = async (job, using = profile) => {
    const result = await runJob(using, job);
    return { ...result, out: readFileSync(result.stdout, 'utf8'), err: readFileSync(result.stderr, 'utf8') };
  };
  const sh = (script, more = {}, using = profile) => run(spec(script, more), using);
  const node = (code, more = {}, using = profile) => sh('', { argv: ['node', '-e', code], ...more }, using);
  return { ...made, home: made.env.HOME, cwd, profile, withSettings: made.profile, spec, run, sh, node };
}

/** A server of the test's own, on a loopback port or a socket's path. */
export async function serve(answer, path = undefined) {
  const server = createServer(answer).unref();
  await once(path ? server.listen(path) : server.listen(0, '127.0.0.1'), 'listening');
  servers.push(server);
  return server.address().port;
}

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/** Shell text for a process that sleeps for long under a name of its own, and a count of those that live. */
export function sleeper() {
  const seconds = `300.${randomInt(1e9)}`;
  const count = () =>
    execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.trim() === `sleep ${seconds}`).length;
  return { sleep: `sleep ${seconds}`, count };
}
