import { countTotal, type Reader, type Status } from './report.js';

const AVA_WORDS: Record<string, Status> = { passed: 'passed', skipped: 'skipped', todo: 'skipped' };

/** When a test fails, AVA's summary leaves out those that passed. */
export const ava: Reader = (tally) => {
  let passed = 0;
  return (line) => {
    if (line.startsWith('  ✔ ')) passed += 1;
    const failure = /^ {2}[✘✖] (?:\[fail\]: )?(.+?)(?: (?:Error thrown in|Rejected promise returned by) test)?$/.exec(
      line,
    );
    if (failure?.[1]) tally.names.failed.push(failure[1].replace(/ \([\d.]+m?s\)$/, ''));
    const [, count, what = ''] =
      /^ {2}(\d+) (?:(?:tests?|hooks?) )?(passed|failed|skipped|todo|uncaught exceptions?|unhandled rejections?)$/.exec(
        line,
      ) ?? [];
    // Playwright prints `1 failed` alone.
    if (count && !/^ {2}\d+ \w+$/.test(line)) {
      tally.recognised = true;
      tally.counts[AVA_WORDS[what] ?? 'failed'] += Number(count);
      if (!AVA_WORDS[what] || what === 'passed') {
        if (what !== 'passed') tally.counts.passed += passed;
        passed = 0;
      }
    }
    if (/^ {2}(\d+ tests? remained pending|`--fail-fast` is on)/.test(line)) tally.unfinished += 1;
  };
};

export const uvu: Reader = (tally) => {
  let total: number | undefined;
  return (line) => {
    const [, suite, test] = /^ {3}FAIL {2}(?:(.*?) {2})? ?"(.*)"$/.exec(line) ?? [];
    if (test) tally.names.failed.push(suite ? `${suite} › ${test}` : test);
    const [, word, count] = /^ {2}(Total|Passed|Skipped): +(\d+)$/.exec(line) ?? [];
    if (word === 'Total') total = Number(count);
    if (word === 'Passed' && total !== undefined) countTotal(tally, total, [total - Number(count)], []);
    if (word === 'Skipped') tally.counts.skipped += Number(count);
  };
};

export const jasmine: Reader = (tally) => {
  let failures = false;
  return (line) => {
    if (/^(Failures|Pending):$/.test(line)) failures = line === 'Failures:';
    const failure = (failures && /^\d+\) (.+)/.exec(line)?.[1]) || /^Suite error: .+/.exec(line)?.[0];
    if (failure) tally.names.failed.push(failure);
    const [, specs, failed, pending] = /^(\d+) specs?, (\d+) failures?(?:, (\d+) pending specs?)?$/.exec(line) ?? [];
    if (!specs) return;
    countTotal(tally, Number(specs), [Number(failed)], [Number(pending ?? 0)]);
    failures = false;
  };
};
