import type { Reader, Status } from './report.js';

const WORDS: Record<string, Status> = { passing: 'passed', pending: 'skipped', failing: 'failed' };

/** The summary that Mocha's usual reporters end with. A failure's title has a line for each suite, and ends in a colon. */
export const mocha: Reader = (tally) => {
  let [next, last] = [1, 0];
  let title: string[] | undefined;
  return (line) => {
    const [, count, word = ''] = /^ {2}(\d+) (passing(?= \(\w+\)$)|pending$|failing$)/.exec(line) ?? [];
    if (word === 'passing') [tally.recognised, last] = [true, 0];
    if (word === 'failing') [next, last] = [1, Number(count)];
    if (WORDS[word] && tally.recognised) tally.counts[WORDS[word]] += Number(count);
    if (next <= last && line.startsWith(`  ${next}) `)) {
      title = [line.slice(`  ${next++}) `.length)];
    } else title?.push(line.trim());
    if (!title || !line.endsWith(':')) return;
    tally.names.failed.push(title.join(' › ').slice(0, -1));
    title = undefined;
  };
};
