import { countTotal, type Reader } from './report.js';

const CRASHED =
  /^\[ERROR\] .*(forked VM terminated|There was a timeout|error in the forked process|error occurred in starting fork)/i;

/** Surefire and Failsafe. A fork that crashes writes no XML, and only this output tells of it. */
export const surefire: Reader = (tally) => {
  let crashed = false;
  return (whole) => {
    const line = whole.replace(/^\[(INFO|WARNING|ERROR)\] /, '');
    const test = /^(?!Tests run:)(.+?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$/.exec(line)?.[1];
    const name = test?.replace(/^([^.(]+)\(([\w.$]+)\)$/, '$2.$1').replace(/^([\w.$]+)\.(?=[^.])/, '$1 › ');
    if (name) tally.names.failed.push(name);
    const [, run, failures, errors, skipped] =
      /^Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$/.exec(line)?.map(Number) ??
      [];
    if (run !== undefined) countTotal(tally, run, [failures, errors], [skipped]);
    if (crashed || !CRASHED.test(whole)) return;
    [crashed, tally.recognised] = [true, true];
    tally.unfinished += 1;
  };
};

/** Gradle's tests are read from its XML. Its output adds the tasks that failed for another reason than a failing test. */
export const gradle: Reader = (tally) => {
  let failed = false;
  return (line) => {
    if (failed && !line.startsWith('> There were failing tests')) tally.unfinished += 1;
    failed = line.startsWith('Execution failed for task ');
  };
};

/** The name of a task that Gradle did not run again, whose XML is therefore older than this run. */
export const reusedGradleTask = (line: string): string | undefined =>
  /^(?:> Task )?\S*:([\w-]+) (?:UP-TO-DATE|FROM-CACHE)$/.exec(line)?.[1];
