import { escapeRegExp, type Finder, type Secret } from './find.js';
import { looksGenerated, looksRandom } from './placeholders.js';
import { TOKENS, UNMISTAKABLE } from './shapes.js';

const SHORTEST = 10;
const PREFIXES = [...UNMISTAKABLE, ...TOKENS].map(([, prefix]) => prefix).join('|');
const TRUNCATED_TOKEN = new RegExp(`(?<![A-Za-z0-9])(?:${PREFIXES})([\\w+/=-]{8,100})(?=…|$)`, 'gm');
const KEY_END = /-----END [A-Z0-9 ]{0,30}PRIVATE KEY/g;
const KEY_LINE = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{64,76}(?![A-Za-z0-9+/])/g;

/** What is left of a secret in text that was shortened: its start at the end of a line, or a key's last lines. */
export function createTruncatedFinder(known: Map<string, string>): Finder {
  const values = [...known.keys()].filter((value) => value.length > SHORTEST);
  const starts = values.map((value) => escapeRegExp(value.slice(0, SHORTEST))).join('|');
  const ownTruncated = new RegExp(`(?:${starts || '(?!)'})[^\\n…]{0,1000}`, 'g');
  const isOwn = (truncated: string): boolean =>
    looksRandom(truncated) && values.some((value) => value.startsWith(truncated));
  return (text) => [
    ...[...text.matchAll(ownTruncated)].filter(([truncated]) => isOwn(truncated)).map(truncatedAt),
    // Names that we make, such as a branch's, have no capitals.
    ...[...text.matchAll(TRUNCATED_TOKEN)]
      .filter(([, body = '']) => /[A-Z]/.test(body) && looksRandom(body))
      .map(truncatedAt),
    ...keyEnds(text),
  ];
}

const truncatedAt = ({ index, 0: text }: { index: number; 0: string }): Secret => ({
  name: 'a part of a secret',
  start: index,
  end: index + text.length,
  parts: [text],
});

const MAX_KEY_LENGTH = 8000;

function* keyEnds(text: string): Generator<Secret> {
  let from = 0;
  for (const { index } of text.matchAll(KEY_END)) {
    from = Math.max(from, index - MAX_KEY_LENGTH);
    const lines = [...text.slice(from, index).matchAll(KEY_LINE)].filter(([line]) => looksGenerated(line));
    yield* lines.map((line) => truncatedAt({ index: from + line.index, 0: line[0] }));
    from = index;
  }
}
