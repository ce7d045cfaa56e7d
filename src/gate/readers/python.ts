import { countSummary, countTotal, type Reader } from './report.js';

export const pytest: Reader = (tally) => (line) => {
  const failure = /^(?:FAILED|ERROR) (\S+\.\w+(?:::[^\s[]+(?:\[.*?\])?)?)(?: - .*)?$/.exec(line)?.[1];
  if (failure) tally.names.failed.push(failure);
  const [, name, word] = /^(\S+::.+?) (PASSED|SKIPPED|XFAIL)\b/.exec(line) ?? [];
  if (name) tally.names[word === 'PASSED' ? 'passed' : 'skipped'].push(name);
  if (/^!+ (stopping after \d+ failures|\S*Interrupted: .*) !+$/.test(line)) tally.unfinished += 1;
  if (/^(=+ )?((\d+ [a-z ]+(, )?){1,9}|no tests ran) in [\d.]+s( \(.*\))?( =+)?$/.test(line)) countSummary(tally, line);
};

export const unittest: Reader = (tally) => {
  let ran: number | undefined;
  return (line) => {
    const failure = /^(?:FAIL|ERROR): (\S+ \(.+\))$/.exec(line)?.[1];
    if (failure) tally.names.failed.push(failure);
    const total = /^Ran (\d+) tests? in /.exec(line)?.[1];
    if (total) ran = Number(total);
    if (ran === undefined || !/^(OK|FAILED|NO TESTS RAN)\b/.test(line)) return;
    const count = (key: string) => Number(new RegExp(`(?:\\(|, )${key}=(\\d+)`).exec(line)?.[1] ?? 0);
    countTotal(tally, ran, [count('failures'), count('errors')], [count('skipped'), count('expected failures')]);
    ran = undefined;
  };
};
