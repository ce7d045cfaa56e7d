import { countTest, type Reader, type Status } from './report.js';

const WORDS: Record<string, Status> = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' };

export const go: Reader = (tally) => {
  // A package is named only after its tests.
  let tests: [Status, string][] = [];
  let panicked = false;
  return (line) => {
    panicked ||= /^(panic|fatal error): /.test(line);
    const [, word = '', test = ''] = /^ *--- (PASS|FAIL|SKIP): (\S+) \(/.exec(line) ?? [];
    if (WORDS[word]) tests.push([WORDS[word], test]);
    const [, verdict, name] = /^(ok {2}|FAIL)\t(\S+)[\t ]/.exec(line) ?? [];
    if (!name) return;
    tally.recognised = true;
    for (const [status, each] of tests) countTest(tally, status, `${name} › ${each}`);
    const explained = tests.some(([status]) => status === 'failed');
    if (verdict === 'FAIL' && !explained) countTest(tally, 'failed', name);
    // Without -v a green package names no test.
    if (verdict !== 'FAIL' && tests.length === 0 && !line.includes('[no tests')) countTest(tally, 'passed', name);
    // The package's later tests never ran.
    if (verdict === 'FAIL' && panicked) tally.unfinished += 1;
    [tests, panicked] = [[], false];
  };
};
