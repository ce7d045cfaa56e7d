import { countSummary, type Reader, type Status } from './report.js';

const WORDS: Record<string, Status> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

export const cargo: Reader = (tally) => {
  let target = '';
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
    if (/^test result: (ok|FAILED)\. /.test(line)) {
      countSummary(tally, line);
      tally.unfinished = Math.max(0, tally.unfinished - 1);
    }
  };
};
