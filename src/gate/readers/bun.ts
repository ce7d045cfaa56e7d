import type { Reader, Status } from './report.js';

const WORDS: Record<string, Status> = { pass: 'passed', fail: 'failed', skip: 'skipped', todo: 'skipped' };

export const bun: Reader = (tally) => {
  let started = false;
  let file = '';
  let repeating = false;
  return (line) => {
    started ||= /^bun test v\d/.test(line);
    if (!started) return;
    const opened = /^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/.exec(line)?.[1];
    if (opened && !file) [tally.recognised, tally.unfinished] = [true, tally.unfinished + 1];
    file = opened ?? file;
    if (/^\d+ tests? (failed|skipped|todo):$/.test(line)) repeating = true;
    const [, word = '', name] = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/.exec(line) ?? [];
    if (WORDS[word] && !repeating) tally.names[WORDS[word]].push(`${file} › ${name}`);
    if (line === '# Unhandled error between tests') tally.names.failed.push(`${file} › Unhandled error`);
    const [, count, total = ''] = /^ +(\d+) (pass|fail|skip|todo)$/.exec(line) ?? [];
    if (WORDS[total]) tally.counts[WORDS[total]] += Number(count);
    if (!/^Ran \d+ tests? across /.test(line)) return;
    if (file) tally.unfinished -= 1;
    [started, file, repeating] = [false, '', false];
  };
};
