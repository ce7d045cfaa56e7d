import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { awaitLastExclusive } from '../../src/gate/command.js';
import { listJobs } from '../../src/jobs/list.js';
import { runJob } from '../../src/jobs/run.js';
import { eventually } from '../support/eventually.js';
import { makeRepo, tempDir } from '../support/repo.js';

test("an exclusive check waits for one that a dead worker left running, and that one's own retry does not", async () => {
  const [profile, cwd] = [makeRepo({}, { origin: false }).profile({ sandbox: false }), tempDir()];
  await awaitLastExclusive(profile, 'first');
  const argv = ['sh', '-c', 'until test -e go; do sleep 0.05; done; sleep 0.3; touch over'];
  const first = runJob(profile, { id: 'first', kind: 'check', cwd, argv, timeoutMs: 60_000 });
  await eventually(async () => (await listJobs(profile, 'first'))[0]?.running);
  await awaitLastExclusive(profile, 'first');
  writeFileSync(join(cwd, 'go'), '');
  await awaitLastExclusive(profile, 'second');
  expect(existsSync(join(cwd, 'over'))).toBe(true);
  await first;
});
