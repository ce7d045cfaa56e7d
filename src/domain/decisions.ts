import parseDiff from 'parse-diff';
import type { Decision } from './answers.js';

/** How a reviewer is told of a decision. */
export const decisionLine = ({ question, chose, why }: Decision): string =>
  `${question} Chose: ${chose}. ${why}`.slice(0, 600);

const MAX_LINES = 6;
const MAX_LINE_LENGTH = 160;

/** A sentence for each file of a patch whose change is short enough to be read in a line. */
export function gistOf(patch = ''): string[] {
  const gists = parseDiff(patch).flatMap(({ from, to, deleted, chunks }) => {
    const path = deleted ? from : to;
    const lines = chunks
      .flatMap(({ changes }) => changes.map(({ content }) => content))
      .filter((line) => /^[+-]\s*\S/.test(line));
    if (
      lines.length === 0 ||
      lines.length > MAX_LINES ||
      lines.some((line) => line.length > MAX_LINE_LENGTH || line.includes('`'))
    )
      return [];
    return `In ${path}: ${lines.map((line) => `\`${line[0]} ${line.slice(1).trim()}\``).join(', ')}.`;
  });
  return gists.slice(0, 3);
}
