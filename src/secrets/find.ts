import { isOrdinary, looksGenerated, looksRandom } from './placeholders.js';
import { type Shape, TOKENS, UNMISTAKABLE } from './shapes.js';

export interface Secret {
  /** For people: `a GitHub token`. */
  name: string;
  start: number;
  end: number;
  /** Its text, line by line, by which it is recognised in another place. */
  parts: string[];
}

export type Finder = (text: string) => Secret[];

/** The one definition of a secret, for the boundary and the redactor alike. `known` maps values to their names. */
export function createFinder(known: Map<string, string>, given: Finder): Finder {
  const values = [...known.keys()].sort((a, b) => b.length - a.length);
  const literal = values.length > 0 ? new RegExp(values.map(escapeRegExp).join('|'), 'g') : undefined;
  const find: Finder = (text) => [
    ...(literal ? matches(text, literal, ([value]) => [known.get(value), value]) : []),
    ...given(text),
    ...tokens(text, UNMISTAKABLE, ANYWHERE),
    ...tokens(text, TOKENS, AT_WORD),
    ...privateKeys(text),
    ...matches(text, URL_PASSWORD, urlPassword),
    ...matches(text, ASSIGNED, ([, value = '']) => [looksGenerated(value) && 'a password or key', value]),
  ];
  return (text) => [...find(text), ...(text.includes('\0') ? wide(text, find) : [])].sort((a, b) => a.start - b.start);
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** `judge` gives the secret's name, if it is one, and its text, which ends the match. */
function* matches(
  text: string,
  pattern: RegExp,
  judge: (match: RegExpExecArray) => [string | false | undefined, string],
): Generator<Secret> {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [name, value] = judge(match);
    const end = match.index + match[0].length;
    if (name) yield { name, start: end - value.length, end, parts: [value] };
  }
}

const anyOf = (shapes: Shape[]): string => shapes.map(([, prefix, body]) => `(?:${prefix})(${body})`).join('|');
const ANYWHERE = new RegExp(anyOf(UNMISTAKABLE), 'g');
// A word also starts after an escaped newline, a percent escape or a terminal colour.
const AT_WORD = new RegExp(`(?<=^|[^A-Za-z0-9]|\\\\[nrt]|%[0-9A-F]{2}|[[;]\\d\\d?m)(?:${anyOf(TOKENS)})`, 'g');

const tokens = (text: string, shapes: Shape[], pattern: RegExp): Generator<Secret> =>
  matches(text, pattern, ([whole, ...bodies]) => {
    const index = bodies.findIndex((body) => body !== undefined);
    return [looksRandom(bodies[index] ?? '') && shapes[index]?.[0], whole];
  });

export const URL_PASSWORD = /:\/\/[^\s:/@'"`]{0,100}:([^\s/@'"`]{1,300})(?=@([\w.-]{1,100}))/g;
const SAMPLE_HOST = /^[^.]*$|^127\.|(^|\.)(example(\.\w+)?|test|invalid|local|localhost)$/;

function urlPassword([, password = '', host = '']: RegExpExecArray): [string | false, string] {
  const real = !isOrdinary(password) && (!SAMPLE_HOST.test(host) || looksGenerated(password));
  return [real && 'a password in a URL', password];
}

const ASSIGNED =
  /(?:(?:secret|token|passw(?:or)?d|passphrase|credentials?|_auth|(?:api|access|secret|private|signing|encryption|master)[_-]?key(?:_base)?)\\?["']?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}\\?["'`]?|(?:Bearer|Authorization: (?:Basic|token)) )([\w+/~-]{20}[\w+/~=-]*)/gi;

export const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d/g;
const KEY_LINE = /(?<!\\)[A-Za-z0-9+/][A-Za-z0-9+/]{15}[A-Za-z0-9+/=]*/g;
const KEY_GAP = 200;

/** A header and the lines of base64 near it, whatever quotes, escapes, indents or diff marks lie between them. */
function* privateKeys(text: string): Generator<Secret> {
  const headers = [...text.matchAll(KEY_HEADER)];
  for (const [index, { index: start, 0: header }] of headers.entries()) {
    const block = text.slice(start, headers[index + 1]?.index);
    const footer = /-----END [A-Z0-9 ]{0,50}-----/.exec(block);
    const parts: string[] = [];
    let length = header.length;
    for (const { index: at, 0: line } of block.slice(0, footer?.index).matchAll(KEY_LINE)) {
      if (at - length > KEY_GAP) break;
      parts.push(line);
      length = at + line.length;
    }
    if (footer && footer.index - length <= KEY_GAP) length = footer.index + footer[0].length;
    if (parts.some((line) => line.length >= 40 && looksGenerated(line)))
      yield { name: 'a private key', start, end: start + length, parts };
  }
}

/** UTF-16 and UTF-32 text that was read a byte at a time has NULs between its letters. */
function wide(text: string, find: Finder): Secret[] {
  const secrets = find(withoutNuls(text));
  const marks = [...new Set(secrets.flatMap(({ start, end }) => [start, end - 1]))].sort((a, b) => a - b);
  const places = new Map<number, number>();
  for (let at = 0, seen = 0; places.size < marks.length; at++) {
    if (text[at] !== '\0' && seen++ === marks[places.size]) places.set(seen - 1, at);
  }
  return secrets.map((secret) => ({
    ...secret,
    start: places.get(secret.start) ?? 0,
    end: (places.get(secret.end - 1) ?? 0) + 1,
  }));
}

// A replacement by pattern would keep a list of all the matches, which for a large file is millions.
function withoutNuls(text: string): string {
  const characters = new Uint16Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) !== 0) characters[length++] = text.charCodeAt(at);
  return Buffer.from(characters.buffer, 0, length * 2).toString('utf16le');
}
