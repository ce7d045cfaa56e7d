const MOST_LINES = 6;
const LONGEST_LINE = 160;

/** A sentence for each file of a patch whose change is short enough to be read in a line. */
export function gistOf(patch = ''): string[] {
  const files = patch.split(/^diff --git a\/.* b\//m).slice(1);
  const gists = files.flatMap((file) => {
    const [path, ...rest] = file.split(/\r?\n/);
    const hunks = rest.slice(rest.findIndex((line) => line.startsWith('@@')));
    const lines = hunks.filter((line) => /^[+-]\s*\S/.test(line));
    if (
      lines.length === 0 ||
      lines.length > MOST_LINES ||
      lines.some((line) => line.length > LONGEST_LINE || line.includes('`'))
    )
      return [];
    return `In ${path}: ${lines.map((line) => `\`${line[0]} ${line.slice(1).trim()}\``).join(', ')}.`;
  });
  return gists.slice(0, 3);
}
