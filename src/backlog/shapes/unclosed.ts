import type { Block } from './outline.js';

/** A code block or a comment that runs on over what was written after it. */
export interface Unclosed {
  line: number;
  what: 'code block' | 'comment';
  closer: string;
}

const FENCE = /^ {0,3}(`{3,}|~{3,})\s*(\S?)/;

/** The first one in a section. One inside a list item ends with the item, and so hides no task. */
export function findUnclosed(lines: string[], section: Block): Unclosed | undefined {
  for (const block of section.children) {
    const found =
      block.kind === 'heading' ? findUnclosed(lines, block) : block.kind === 'code' && asUnclosed(lines, block);
    if (found) return found;
  }
  return undefined;
}

function asUnclosed(lines: string[], { line, end }: Block): Unclosed | undefined {
  const [first = '', ...rest] = lines.slice(line, end);
  if (/^ {0,3}<!--/.test(first))
    return (rest.at(-1) ?? first).includes('-->') ? undefined : { line, what: 'comment', closer: '-->' };
  const closer = FENCE.exec(first)?.[1];
  if (!closer) return undefined;
  // The next fence must be bare: one that names a language opens another block.
  const next = rest.map((text) => FENCE.exec(text)).find((fence) => fence?.[1]?.startsWith(closer));
  return next && !next[2] ? undefined : { line, what: 'code block', closer };
}
