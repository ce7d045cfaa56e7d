import { countSummary, type Reader, type Status } from './report.js';

const WORDS: Record<string, Status> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

export const cargo: Reader = (tally) => {
  let target = '';
  let explained = false;
  return (line) => {
    target = /^ +(?:Running .*[/\\]([\w-]+)-[\da-f]{16}\)?|Doc-tests \S+)$/.exec(line)?.[1] ?? target;
    if (/^ +Doc-tests /.test(line)) target = 'doc';
    if (/^running \d+ tests?$/.test(line)) {
      tally.recognised = true;
      tally.unfinished += 1;
    }
    const [, test, word = ''] =
      /^test (.+) \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? /^(.+) --- (FAILED)$/.exec(line) ?? [];
    // A doc test is named by its line, which any edit above it changes.
    const name = test?.replace(/ \(line \d+\)/, '');
    if (name && WORDS[word]) tally.names[WORDS[word]].push(target ? `${target} › ${name}` : name);
    // A target with a harness of its own may fail with no test that has a name here.
    if (/^error: (doc)?test failed, to rerun/.test(line)) {
      if (!explained && tally.unfinished === 0) tally.unfinished = 1;
      explained = false;
    }
    explained ||= line.startsWith('test result: FAILED. ');
    if (/^test result: (ok|FAILED)\. /.test(line)) {
      countSummary(tally, line);
      tally.unfinished = Math.max(0, tally.unfinished - 1);
    }
  };
};

export const nextest: Reader = (tally) => {
  // After its summary it lists each test that failed for good, whatever the retries.
  let summarised = false;
  return (line) => {
    if (/^ +Starting \d+ tests? across /.test(line)) [tally.recognised, summarised] = [true, false];
    const [, word, binary, test] =
      /^ +(?:TRY \d+ )?([A-Z][A-Z+ -]*) \[ *[\d.]+s\] (?:\([\d /─]+\) )? *(\S+) +(.+)$/.exec(line) ?? [];
    if (word === 'PASS' && !summarised) tally.names.passed.push(`${binary} › ${test}`);
    if (word && summarised && /FAIL|^(TIMEOUT|TMT|ABORT|SIG)/.test(word))
      tally.names.failed.push(`${binary} › ${test}`);
    const [, some, counts] = /^ +Summary \[.*\] \d+(\/\d+)? tests? run: (.*)/.exec(line) ?? [];
    if (!counts) return;
    countSummary(tally, counts.replace(/timed out|exec failed/g, 'failed'));
    summarised = true;
    if (some) tally.unfinished += 1;
  };
};
