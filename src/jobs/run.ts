import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { bounded } from '../home/current-step.js';
import { assertRoom } from '../home/disk.js';
import { packageFile } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { hangUp, reachRunner } from './control.js';
import { discardLarge } from './discard.js';
import { jobFiles, wasEnded } from './folder.js';
import { throwIfInterrupted } from './interrupt.js';
import type { Launch } from './launch.js';
import { planLaunch } from './policy/plan.js';
import type { JobResult, JobSpec } from './spec.js';
import { type Claim, checkId, jobsDir, readClaim, readOutcome } from './stored.js';
import { sweep } from './sweep.js';
import { removeTemp } from './temp.js';

/** Starts a job, or attaches to the running or finished job of that id, and resolves when it is over. */
export async function runJob(profile: Profile, spec: JobSpec): Promise<JobResult> {
  throwIfInterrupted();
  const folder = join(jobsDir(profile), checkId(spec.id));
  const { stdout, stderr } = jobFiles(folder);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const file of [stdout, stderr]) appendFileSync(file, '');
  if (wasEnded(folder)) return { end: 'killed', ms: 0, denials: [], stdout, stderr };

  const claim = readClaim(folder) ?? (await startRunner(profile, spec, folder));
  // Steps share setups and checks, but never an agent's run.
  await bounded(reachRunner(claim).then(hangUp), spec.timeoutMs, { shared: spec.kind !== 'agent' });
  const outcome = readOutcome(folder) ?? (await bury(claim, folder));
  if (outcome.excess?.bound === 'disk' && !spec.readOnly)
    await discardLarge(profile, spec.cwd, Date.parse(claim.started), (await stat(jobFiles(folder).result)).mtimeMs);
  return { ...outcome, stdout, stderr };
}

/** Overlapping attempts each start a runner. One claims the job, and the others leave. */
async function startRunner(profile: Profile, spec: JobSpec, folder: string): Promise<Claim> {
  assertRoom(profile);
  const complaints = await handToRunner(await planLaunch(profile, spec, folder));
  const claim = readClaim(folder);
  if (!claim) throw new Error(`Job ${spec.id} did not start: ${complaints.slice(-2000)}`);
  return claim;
}

/** Starts a runner, and waits until that has claimed the job or left. Resolves to what the runner complained of. */
async function handToRunner(launch: Launch): Promise<string> {
  const runner = spawn(process.execPath, [packageFile('dist', 'runner.js')], { cwd: '/', env: {}, detached: true });
  let complaints = '';
  runner.stderr.on('data', (chunk) => {
    complaints += chunk;
  });
  // A runner that dies before it has read this says why.
  runner.stdin.on('error', () => {}).end(JSON.stringify(launch));
  await Promise.race([once(runner, 'close'), once(runner.stdout, 'data')]);
  runner.stdout.destroy();
  runner.stderr.destroy();
  runner.unref();
  return complaints;
}

/** The runner is gone and left no result. Nothing of its job may be alive when the next one starts. */
async function bury({ temp, started }: Claim, folder: string): Promise<Omit<JobResult, 'stdout' | 'stderr'>> {
  sweep(temp);
  removeTemp(temp);
  const { mtimeMs } = await stat(jobFiles(folder).stdout);
  const ms = Math.max(0, Math.round(mtimeMs - Date.parse(started)));
  return { end: wasEnded(folder) ? 'killed' : 'lost', ms, denials: [] };
}
