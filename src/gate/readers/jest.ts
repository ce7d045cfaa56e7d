import { countSummary, type Reader } from './report.js';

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
  if (/^ +Errors {2}\d+ errors?$/.test(line)) {
    countSummary(tally, line);
    tally.names.failed.push('Unhandled errors');
  }
};
