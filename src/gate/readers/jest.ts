import { countSummary, type Reader, type Tally } from './report.js';

export const jest: Reader = (tally) => {
  let file = '';
  let repeating = false;
  return (line) => {
    file = /^ ?(?:PASS|FAIL) +(?:\.\/)?(.+?)(?: \(\d.*\))?$/.exec(line)?.[1] ?? file;
    if (line === 'Summary of all failing tests') repeating = true;
    const failure = /^ {2}● (?!Console$)(.+)/.exec(line)?.[1];
    if (failure && !repeating) {
      tally.names.failed.push(`${file} › ${failure}`);
      if (failure === 'Test suite failed to run') tally.counts.failed += 1;
    }
    const suites = /^Test Suites: (\d+ failed.*?)\d+ of (\d+) total$/.exec(line);
    if (suites) countBail(tally, suites);
    if (/^Tests: .*\d total$/.test(line)) {
      countSummary(tally, line);
      repeating = false;
    }
  };
};

export const vitest: Reader = (tally) => (line) => {
  const failure = /^ FAIL {2}(.+(?: > .+| \[ .+ \]))$/.exec(line)?.[1];
  if (failure) tally.names.failed.push(failure);
  if (failure?.endsWith(' ]')) tally.counts.failed += 1;
  if (/^ +Tests {2}(no tests|\d.*\(\d+\))$/.test(line)) countSummary(tally, line);
  const suites = /^ Test Files {2}(\d+ failed.*)\((\d+)\)$/.exec(line);
  if (suites) countBail(tally, suites);
  if (/^ +Errors {2}\d+ errors?$/.test(line)) {
    countSummary(tally, line);
    tally.names.failed.push('Unhandled errors');
  }
};

/** With `bail` set, a runner stops at a failure, and its files no longer add up to their total. */
function countBail(tally: Tally, [, counts = '', total]: RegExpExecArray): void {
  const told = (counts.match(/\d+/g) ?? []).reduce((sum, count) => sum + Number(count), 0);
  if (told < Number(total)) tally.unfinished += 1;
}
