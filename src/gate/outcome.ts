import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { checkRunSchema } from '../domain/evidence.js';
import { untrackedFiles } from '../git/checkout.js';
import { ifPresent } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { recogniseRefusals } from '../jobs/refusals.js';
import { excessSchema } from '../jobs/stored.js';
import { remembered } from '../project/once.js';
import { isTooLongToRead, linesOf, usefulOutput } from '../project/output.js';
import { runShell, type ShellJob, succeeded } from '../project/shell.js';
import { Ended } from './ended.js';
import type { ResultFile } from './readers/files.js';
import { reusedGradleTask } from './readers/jvm.js';
import { readJunit, readOutput } from './readers/read.js';
import { reportSchema } from './readers/report.js';

export const outcomeSchema = z.object({
  command: z.string(),
  role: checkRunSchema.shape.role,
  end: z.enum(['exited', 'answered', 'timeout', 'silent', 'exceeded', 'killed', 'lost']),
  excess: excessSchema.optional(),
  exitCode: z.number().optional(),
  ms: z.number(),
  cpuMs: z.number().optional(),
  /** The file that holds all it printed. */
  output: z.string(),
  denials: z.array(z.object({ call: z.string(), setting: z.string().optional() })),
  report: reportSchema.optional(),
  /** Set on a later run: the tests that failed in those before it. */
  failedFirst: z.array(z.string()).optional(),
  /** Set on a later run: how many there were, and the tests that failed in one and passed in another. */
  tries: z.number().optional(),
  wavered: z.array(z.string()).optional(),
  /** It is of an earlier night's baseline, or of `doctor`'s. */
  reused: z.boolean().optional(),
});

/** How one command ended. It stays on this machine. */
export type Outcome = z.infer<typeof outcomeSchema>;

/** An exit status of 0 does not outweigh a failing test, nor a suite that never reached its end. */
export const passed = (outcome: Outcome): boolean =>
  succeeded(outcome) && !outcome.report?.counts.failed && !outcome.report?.unfinished;

export const failuresOf = (outcome: Outcome | undefined): string[] => outcome?.report?.names.failed ?? [];

export const testsRun = ({ report }: Outcome): number => (report ? report.counts.passed + report.counts.failed : 0);

/** Runs a command and reads its tests, from its output and from the `results` that it was told to write. */
export function runCommand(
  profile: Profile,
  job: ShellJob,
  role: Outcome['role'],
  results: ResultFile[] = [],
): Promise<Outcome> {
  return remembered(profile, job.id, outcomeSchema, async () => {
    const result = await runShell(profile, job);
    const { end, exitCode, excess, ms, cpuMs, stdout: output } = result;
    if (end === 'killed') throw new Ended();
    const denials = recogniseRefusals(profile, result, succeeded(result) ? '' : await usefulOutput(output));
    // What a run printed before it passed a bound shows neither that a test passes nor that it fails.
    const report =
      role === 'setup' || role === 'prepare' || excess
        ? undefined
        : await readReport(profile, job.cwd, output, results);
    return { command: job.command, role, end, exitCode, excess, ms, cpuMs, output, denials, report };
  });
}

async function readReport(profile: Profile, dir: string, output: string, results: ResultFile[]) {
  // Its tests' names would fill the memory, and a part of them would pass for all.
  if (await isTooLongToRead(output)) return undefined;
  const written = await xmlOfRun(profile, dir, output);
  const ofBuilds = written.flatMap((file): ResultFile[] => {
    if (/\/(surefire|failsafe)-reports\/TEST-[^/]+$/.test(file)) return [{ format: 'surefire', file, cwd: '.' }];
    return GRADLE_XML.test(file) ? [{ format: 'gradle', file, cwd: '.' }] : [];
  });
  return (
    (await readOutput(output, dir, [...results, ...ofBuilds])) ?? readJunit(written.length > 0 ? written : [output])
  );
}

const GRADLE_XML = /\/test-results\/([^/]+)\/TEST-[^/]+$/;

/** The XML files that a run wrote in its checkout, or that Gradle found to be up to date. */
async function xmlOfRun(profile: Profile, dir: string, output: string): Promise<string[]> {
  const [{ birthtimeMs: started }, candidates] = await Promise.all([
    stat(output),
    untrackedFiles(profile, dir, ['**/*.xml', '!**/node_modules/**', '!.venv/**']),
  ]);
  const reused = new Set<string | undefined>();
  if (candidates.some((path) => GRADLE_XML.test(path)))
    for await (const line of linesOf(output)) reused.add(reusedGradleTask(line));
  const written = [];
  for (const path of candidates) {
    const found = await ifPresent(join(dir, path));
    const task = GRADLE_XML.exec(path)?.[1];
    if (found?.isFile() && (found.mtimeMs >= started || (task && reused.has(task)))) written.push(join(dir, path));
  }
  return written;
}
