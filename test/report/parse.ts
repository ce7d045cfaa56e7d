import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { toString as textOf } from 'mdast-util-to-string';
import { gfm } from 'micromark-extension-gfm';
import { richRecord } from '../support/record.js';

export { textOf };

export const parse = (markdown) =>
  fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });

export const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];

export const ofType = (tree, type) => nodesOf(tree).filter((node) => node.type === type);

/** The raw text under one `##` heading. */
export const section = (markdown, title) => markdown.split(`\n## ${title}\n`)[1]?.split('\n## ')[0].trim();

export const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;

export const SEEDED = { seed: 20_270_114, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) };

const PARTS = [
  ...'`*_~|\\[]()<>!#&;:-+=@.$/"\' \t\n\r',
  ...[
    '``',
    '```',
    '~~~',
    '**',
    '__',
    '  ',
    '    ',
    '\n\n',
    '\r\n',
    '\\|',
    'a',
    'b_c',
    'é',
    '語',
    '😀',
    '1.',
    '1)',
    '7',
  ],
  ...['\n## Plan\n', '\nStatus: complete\n', '\n===\n', '\n---\n', '\n| a | b |\n|---|---|\n', '\n```\n', '\n- [x] '],
  ...['<b>', '<!--', '-->', '![x](http://example.test/a.png)', '[x]: /y', '[x]', '[^1]', '&lt;', '&#35;', '\n> '],
  ...['http://example.test/', 'www.', 'a.b', '@someone', 'Fixes', 'closes ', 'resolved: ', '#99', 'o/r#99', 'GH-99'],
  ...['https://github.com/o/r/issues/99', '[skip ci]', '\nNightshift-Task: x\n', '\nCo-authored-by: x\n', 'fix: '],
  ...['\x1b[2J', '\x1b]0;x\x07', '\x1b', '\x9b1A', '\x00', '\x08', '\u202e', '\u2028', '\u00a0', '\ud83d'],
  '<!-- nightshift {"keys":["x"],"textHash":"x","status":"done"} -->',
];

/** Text made of everything that means something to Markdown, GitHub, git or a terminal. */
export const awkward = fc.array(fc.constantFrom(...PARTS), { maxLength: 12 }).map((parts) => parts.join(''));

const FREE_TEXT = new Set(
  `title source note doneCheck command summary standing reason notVerified error step worktree text question context
   name pros cons chose why reverse symptom cause attempts needs endedBy repository repair looked settings run failures
   implementer reviewer standIn`.split(/\s+/),
);

/** The rich record with these texts, in turn, in every field that a user, an issue or an agent fills. */
export function withText(texts) {
  let next = 0;
  const fill = (value, key) => {
    if (Array.isArray(value)) return value.map((entry) => fill(entry, key));
    if (typeof value === 'string') return FREE_TEXT.has(key) ? texts[next++ % texts.length] : value;
    if (typeof value !== 'object') return value;
    return Object.fromEntries(Object.entries(value).map(([name, entry]) => [name, fill(entry, name)]));
  };
  return fill(richRecord(), '');
}

export const awkwardRecord = fc.array(awkward, { minLength: 11, maxLength: 11 }).map(withText);

/** What GitHub reads as closing an issue. */
export const CLOSES =
  /\b(close[sd]?|fix(e[sd])?|resolve[sd]?)\b[\s:]*((\w+\/\w+)?#\d+|GH-\d+|https:\S+\/issues\/\d+)/gi;
