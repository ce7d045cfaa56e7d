import type { TextFile } from './file.js';
import { type Found, identify } from './keys.js';
import { dedent, type Entry } from './shapes/entry.js';
import { isOrg, plainHeadlineFinder } from './shapes/org.js';
import { inlineTokens } from './shapes/outline.js';
import { readOutline } from './shapes/read.js';
import { isTodoTxt } from './shapes/todo-txt.js';

type Redact = (entries: Entry[]) => Entry[];

/**
 * Records, commits and PRs hold the keys and hashes that version 0.1 made of its less exact reading. Each entry for
 * which they differ from today's gets them as `former`, so that its finished work is still known.
 */
export function addFormerKeys(file: TextFile, found: Found[], redact: Redact): void {
  const entries = asReadFormerly(file, found, redact);
  const formers = new Map(identify(file, entries).map(({ line, key, textHash }) => [line, { key, textHash }]));
  for (const entry of found) {
    const former = formers.get(entry.line);
    if (former && (former.key !== entry.key || former.textHash !== entry.textHash)) entry.former = former;
  }
}

/** Copies of the entries, or none where nothing can differ. */
function asReadFormerly({ path, lines }: TextFile, found: Entry[], redact: Redact): Entry[] {
  if (isTodoTxt(path, lines)) return [];
  if (isOrg(path, lines)) {
    // The first line under a headline with no keyword was lost.
    const isPlain = plainHeadlineFinder(lines);
    return found.map((entry) => {
      const { line, end, body } = entry;
      return { ...entry, body: isPlain(lines[line] ?? '') ? dedent(lines.slice(line + 2, end)) : body };
    });
  }
  // `%%` comments were text, and titles lost some tags and stars.
  const hasComments = lines.some((line) => line.includes('%%'));
  if (!hasComments && !found.some(({ title, context }) => /[<*]/.test(`${title}${context}`))) return [];
  return (hasComments ? redact(readOutline(path, lines).entries) : found).map((entry) => ({
    ...entry,
    title: lossy(entry.title),
    context: entry.context && lossy(entry.context),
  }));
}

function lossy(title: string): string {
  if (!/[<*]/.test(title)) return title;
  const parts = inlineTokens(title).map(({ type, content, markup }) => {
    if (type === 'code_inline') return markup + content + markup;
    if (type === 'html_inline' && /^<br\b/.test(content)) return ' ';
    if (type === 'html_inline') return /^<!--|^<\/?(?:s|del|strike|b|em|strong)\b/.test(content) ? '' : content;
    return markup === '__' ? markup : content;
  });
  return parts.join('').trim();
}
