import { countTotal, type Reader } from './report.js';

export const minitest: Reader = (tally) => {
  let named = false;
  return (line) => {
    const failure = named && /^(\S.*#.+?)( \[.*\])?:$/.exec(line)?.[1];
    if (failure) tally.names.failed.push(failure);
    named = /^ *(\d+\) )?(Failure|Error):$/.test(line);
    const [, runs, failures, errors, skips] =
      /^(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips$/.exec(line)?.map(Number) ?? [];
    if (runs !== undefined) countTotal(tally, runs, [failures, errors], [skips]);
  };
};

export const testUnit: Reader = (tally) => (line) => {
  const failure = /^(?:Failure|Error): (.+?\([A-Z][^()]*\))(?::.*)?$/.exec(line)?.[1];
  if (failure) tally.names.failed.push(failure);
  const [, tests, failures, errors, pendings, omissions] =
    /^(\d+) tests, \d+ assertions, (\d+) failures, (\d+) errors, (\d+) pendings, (\d+) omissions/
      .exec(line)
      ?.map(Number) ?? [];
  if (tests !== undefined) countTotal(tally, tests, [failures, errors], [pendings, omissions]);
};

export const rspec: Reader = (tally) => (line) => {
  const failure = /^rspec \S+ # (.*)/.exec(line)?.[1];
  if (failure) tally.names.failed.push(failure);
  const [, examples, failures, pending] =
    /^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?(?:, .*)?$/.exec(line) ?? [];
  if (!examples) return;
  countTotal(tally, Number(examples), [Number(failures)], [Number(pending ?? 0)]);
  if (line.includes('outside of examples')) tally.unfinished += 1;
};
