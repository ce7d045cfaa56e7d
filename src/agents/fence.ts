/** Fences text as data. The fence is longer than any run of backticks inside, so the text cannot close it. */
export function fence(text: string | undefined): string {
  if (!text) return '';
  let longest = 2;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  const marks = '`'.repeat(longest + 1);
  return `${marks}text\n${text}\n${marks}`;
}

export const listed = (lines: string[]): string => fence(lines.join('\n'));
