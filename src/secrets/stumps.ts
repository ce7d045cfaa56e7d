import { escapeRegExp, type Finder, type Secret } from './find.js';
import { looksGenerated, looksRandom } from './placeholders.js';
import { TOKENS, UNMISTAKABLE } from './shapes.js';

const SHORTEST = 10;
const PREFIXES = [...UNMISTAKABLE, ...TOKENS].map(([, prefix]) => prefix).join('|');
const TOKEN_STUMP = new RegExp(`(?<![A-Za-z0-9])(?:${PREFIXES})([\\w+/=-]{8,100})(?=…|$)`, 'gm');
const KEY_END = /-----END [A-Z0-9 ]{0,30}PRIVATE KEY/g;
const KEY_LINE = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{64,76}(?![A-Za-z0-9+/])/g;

/** What is left of a secret in text that was shortened: its start at the end of a line, or a key's last lines. */
export function createStumpFinder(known: Map<string, string>): Finder {
  const values = [...known.keys()].filter((value) => value.length > SHORTEST);
  const starts = values.map((value) => escapeRegExp(value.slice(0, SHORTEST))).join('|');
  const ownStump = new RegExp(`(?:${starts || '(?!)'})[^\\n…]{0,1000}`, 'g');
  const isOwn = (stump: string): boolean => looksRandom(stump) && values.some((value) => value.startsWith(stump));
  return (text) => [
    ...[...text.matchAll(ownStump)].filter(([stump]) => isOwn(stump)).map(stumpAt),
    // Names that we make, such as a branch's, have no capitals.
    ...[...text.matchAll(TOKEN_STUMP)].filter(([, body = '']) => /[A-Z]/.test(body) && looksRandom(body)).map(stumpAt),
    ...keyEnds(text),
  ];
}

const stumpAt = ({ index, 0: text }: { index: number; 0: string }): Secret => ({
  name: 'a part of a secret',
  start: index,
  end: index + text.length,
  parts: [text],
});

const LONGEST_KEY = 8000;

function* keyEnds(text: string): Generator<Secret> {
  let from = 0;
  for (const { index } of text.matchAll(KEY_END)) {
    from = Math.max(from, index - LONGEST_KEY);
    const lines = [...text.slice(from, index).matchAll(KEY_LINE)].filter(([line]) => looksGenerated(line));
    yield* lines.map((line) => stumpAt({ index: from + line.index, 0: line[0] }));
    from = index;
  }
}
