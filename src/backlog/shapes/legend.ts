import { isStatusName } from './status.js';

const EXPLAINED = /(\p{Extended_Pictographic})\ufe0f?[\s*_`|:=–—-]{1,8}(\p{L}[\p{L} '’]{1,30})/gu;
const EXPLAINS_DASH = /\[-\]`?[\s*_|:=–—-]{1,8}(?:means )?(?:in[ -]progress|doing|started|wip)\b/i;
const DASH = /^([\s>]*(?:[-*+]|\d+[.)]) +)\[-\](?=\*? +(\d+\.\d*)?)/;

/** Gives the function that spells out a status sign as the file's own legend does: "🟡 On hold". */
export function createLegend(lines: string[]): (status: string) => string {
  let meanings: Map<string, string> | undefined;
  return (status) => {
    const sign = /^(\p{Extended_Pictographic})\ufe0f?$/u.exec(status)?.[1];
    if (!sign) return status;
    meanings ??= readMeanings(lines);
    return meanings.has(sign) ? `${status} ${meanings.get(sign)}` : status;
  };
}

function readMeanings(lines: string[]): Map<string, string> {
  const meanings = new Map<string, string>();
  // A row of tasks has more cells than a legend's row.
  for (const line of lines.filter((each) => each.length < 300 && !/^\s*\|\s*[\p{L}\d]/u.test(each))) {
    for (const [, sign = '', meaning = ''] of line.matchAll(EXPLAINED)) {
      if (!meanings.has(sign) && isStatusName(meaning)) meanings.set(sign, meaning.trim());
    }
  }
  return meanings;
}

/** Rewrites `[-]` as `[/]` where it means "in progress": in Kiro's files, on a numbered step, or by the legend. */
export function markStarted(path: string, lines: string[]): string[] {
  const isStarted = /(?:^|\/)\.kiro\//.test(path) || lines.some((line) => EXPLAINS_DASH.test(line));
  return lines.map((line) => line.replace(DASH, (box, bullet, step) => (isStarted || step ? `${bullet}[/]` : box)));
}
