import { clip } from '../text.js';
import { plural } from '../words.js';
import { Html, html } from './html.js';

const MOST_FILES = 100;
const FILE_LINES = 400;
const LINE_SIGNS = 500;
const TASK_SIGNS = 60_000;
/** A secret that starts before a cut is recognised only with its end. */
const OVERLAP = 10_000;

/** A git patch, file by file, redacted and capped. It says what it leaves out. */
export function renderDiff(patch: string, redact: (text: string) => string): Html {
  const files = patch.split(/\n(?=diff --git )/).filter(Boolean);
  let room = TASK_SIGNS;
  const shown = files.slice(0, MOST_FILES).map((file) => {
    const start = file.indexOf('\n@@ ');
    const [header, hunks] = start === -1 ? [file, ''] : [file.slice(0, start), file.slice(start + 1)];
    const lines = linesWithin(hunks, Math.min(room, TASK_SIGNS / 3), redact);
    room -= lines.reduce((sum, line) => sum + line.length + 1, 0);
    const cut = hunks ? count(hunks, /\n/g) + 1 - lines.length : 0;
    return html`<details class="file" ${files.length <= 10 && 'open'}><summary><code>${visible(redact(nameOf(header)))}</code>
<span class="size">${kindOf(header)} ${hunks && html`<ins>+${count(hunks, /\n\+/g)}</ins> <del>−${count(hunks, /\n-/g)}</del>`}</span></summary>
${lines.length > 0 && patchLines(lines)}${cut > 0 && html`<p class="cut">Not shown: ${plural(cut, 'more line')}.</p>`}</details>`;
  });
  const rest = files.length - MOST_FILES;
  return html`${shown}${rest > 0 && html`<p class="cut">Not shown: ${plural(rest, 'more file')}.</p>`}`;
}

export const patchLines = (lines: string[]): Html =>
  html`<pre class="diff"><code>${new Html(lines.map((line) => patchLine(line).markup).join(''))}</code></pre>`;

function patchLine(line: string): Html {
  const text = visible(line.replace(/\r$/, ''));
  if (line[0] === '+') return html`<ins>${text}</ins>`;
  if (line[0] === '-') return html`<del>${text}</del>`;
  return line[0] === '@' ? html`<i>${text}</i>` : html`<span>${text}</span>`;
}

function linesWithin(hunks: string, room: number, redact: (text: string) => string): string[] {
  if (!hunks || room <= 0) return [];
  let left = room;
  return redact(hunks.slice(0, room + OVERLAP))
    .split('\n', FILE_LINES)
    .filter((line, at) => {
      left -= line.length + 1;
      return left >= 0 || at === 0;
    })
    .map((line) => clip(line, LINE_SIGNS));
}

/** A reviewer must see a character that hides or reorders code, so it is spelled out instead of dropped. */
const visible = (text: string): string =>
  text.replace(
    /(?!\t)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029]/gu,
    (sign) => `⟨U+${sign.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );

function nameOf(header: string): string {
  const moved = /\nrename from ([^\n]*)\nrename to ([^\n]*)/.exec(header);
  if (moved) return `${moved[1]} → ${moved[2]}`;
  // Both halves of the line are the same path, which may itself hold " b/".
  const both = header.slice('diff --git '.length).split('\n', 1)[0] ?? '';
  return both.slice(0, (both.length - 1) / 2).replace(/^("?)a\//, '$1');
}

const kindOf = (header: string): string =>
  [/\n(new|deleted) file mode/, /\nnew (mode \d+)/, /\n(Binary) files/]
    .flatMap((pattern) => pattern.exec(header)?.[1]?.toLowerCase() ?? [])
    .join(', ');

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
