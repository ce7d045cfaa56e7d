import { mkdir, readFile } from 'node:fs/promises';
import { availableParallelism, release, type, version } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { refusalOf, refuses } from '../../domain/verdict.js';
import { nightDir, packageFile, repoDir } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import { remove } from '../../home/remove.js';
import type { Progress } from '../../home/tools.js';
import { endJobs } from '../../jobs/end.js';
import { interruptible } from '../../jobs/interrupt.js';
import { runJob } from '../../jobs/run.js';
import { howItEnded } from '../../project/shell.js';
import { createRedactor } from '../../secrets/redact.js';
import { prepareSandbox, sandboxFault } from '../sandbox.js';
import { promises } from './promises.js';
import { withSite } from './site.js';
import { toolTrials } from './tools.js';
import type { Trial } from './trial.js';

export interface SandboxReport {
  /** Nightshift, the system, Node and the sandbox. */
  machine: string[];
  rows: Row[];
}

interface Row {
  title: string;
  ok: boolean;
  /** A tool's version. */
  version: string;
  /** How a failed job ended, and its last lines. */
  failure?: string;
}

const TIMEOUT_MS = 180_000;

/** Tries the sandbox's promises and the tools' needs in real jobs. The report holds no secret and no path of the user's. */
export async function testSandbox(user: Profile, progress: Progress): Promise<SandboxReport> {
  // Its setups must not fill the repository's caches.
  const profile = { ...user, repoId: `doctor-${user.nightId}` };
  const rows = await interruptible(() => tryAll(profile, progress), {
    halt: () => endJobs(profile, ''),
    release: () => remove(repoDir(profile)),
  });
  return { machine: (await describeMachine(profile)).map(createRedactor(profile).published), rows };
}

async function tryAll(profile: Profile, progress: Progress): Promise<Row[]> {
  const verdicts = await prepareSandbox(profile, progress);
  if (refuses(verdicts)) throw refusalOf(verdicts);
  const fault = await sandboxFault(profile);
  const start = {
    title: 'A job starts',
    ok: !fault,
    version: '',
    failure: fault && createRedactor(profile).published(`${fault.text}\n${fault.repair}`),
  };
  if (fault) return [start];
  return withSite(profile, async (site) => {
    const trials = [...promises(profile, site), ...(await toolTrials(profile.env))];
    progress(`Running ${trials.length} jobs…`);
    const limit = pLimit(Math.min(availableParallelism(), 4));
    const rows = trials.map((trial, at) => limit(() => run(profile, trial, `trial${at}`)));
    return [start, ...(await Promise.all(rows))];
  });
}

async function run(profile: Profile, { title, script, job, adjust, exceeds }: Trial, id: string): Promise<Row> {
  const cwd = join(nightDir(profile), id);
  await mkdir(cwd, { recursive: true, mode: 0o700 });
  const result = await runJob(adjust?.(profile) ?? profile, {
    id,
    kind: 'check',
    argv: ['/bin/sh', '-ec', script],
    cwd,
    mergeOutput: true,
    timeoutMs: TIMEOUT_MS,
    ...job,
    access: { read: [process.execPath] },
  });
  const { published } = createRedactor(profile);
  const output = published(await readFile(result.stdout, 'utf8'));
  const lines = output.split('\n').map((line) => line.slice(0, 200));
  const version = /\d+\.\d+[\w.+-]*/.exec(lines[0] ?? '')?.[0] ?? '';
  if (exceeds ? result.excess?.bound === exceeds : result.exitCode === 0) return { title, ok: true, version };
  const refusals = result.denials.map(({ call }) => published(`Refused: ${call}`));
  // A stack trace would push the error itself out.
  const last = lines.filter((line) => !/^\s*$|^\s+at /.test(line)).slice(-6);
  const failure = [...last, ...refusals, `The job ${howItEnded(result)}.`].join('\n');
  return { title, ok: false, version, failure };
}

async function describeMachine({ settings }: Profile): Promise<string[]> {
  const manifest = JSON.parse(await readFile(packageFile('package.json'), 'utf8'));
  const sandbox = process.platform === 'linux' ? 'bubblewrap' : 'Seatbelt';
  return [
    `Nightshift ${manifest.version}, Node ${process.versions.node}`,
    `${type()} ${release()} ${process.arch} (${version()})`,
    `Sandbox: ${settings.sandbox ? sandbox : 'off'}`,
  ];
}
