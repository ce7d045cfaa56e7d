import { posix } from 'node:path';
import { type Choices, COMPUTED, combinations, concatenate, union } from './values.js';

/** A variable's values as they are written, or undefined if only the environment can have set it. */
export type Variables = (name: string) => Choices | undefined;

const MAX_DEPTH = 12;

/** Expands make's variables and functions into shell, and leaves to the shell what it can work out itself. */
export function expandMake(text: string, variables: Variables, active: string[] = []): Choices {
  const parts: Choices[] = [];
  let at = 0;
  for (let sign = text.indexOf('$'); sign >= 0; sign = text.indexOf('$', at)) {
    const next = text[sign + 1] ?? '';
    const isLong = next === '(' || next === '{';
    const end = isLong ? closerOf(text, sign + 1) : sign + 1;
    const inside = isLong ? text.slice(sign + 2, end) : next;
    parts.push([text.slice(at, sign)], next === '$' ? ['$'] : reference(inside, variables, active));
    at = end + 1;
  }
  return concatenate([...parts, [text.slice(at)]]);
}

function closerOf(text: string, start: number): number {
  const [open, close] = text[start] === '(' ? '()' : '{}';
  for (let at = start, depth = 0; at < text.length; at++) {
    if (text[at] === open) depth++;
    else if (text[at] === close && --depth === 0) return at;
  }
  return text.length;
}

/** The place of the first of some characters that is outside every reference, or -1. */
export function indexOutside(text: string, characters: string): number {
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '$' && /[({]/.test(text[at + 1] ?? '')) at = closerOf(text, at + 1);
    else if (characters.includes(text.charAt(at))) return at;
  }
  return -1;
}

function argumentsOf(text: string): string[] {
  const args: string[] = [];
  let rest = text;
  for (let comma = indexOutside(rest, ','); comma >= 0; comma = indexOutside(rest, ',')) {
    args.push(rest.slice(0, comma));
    rest = rest.slice(comma + 1);
  }
  return [...args, rest];
}

function reference(inside: string, variables: Variables, active: string[]): Choices {
  if (active.length > MAX_DEPTH) return [COMPUTED];
  const expand = (text = '', bound: Record<string, Choices> = {}, name = ''): Choices =>
    expandMake(text, (each) => (Object.hasOwn(bound, each) ? bound[each] : variables(each)), [...active, name]);
  const [, call, rest = ''] = /^([a-z-]+)\s+(.*)/s.exec(inside) ?? [];
  if (!call) {
    const [, plain = inside, from, to = ''] = /^([^:$]+):([^=]*)=(.*)/s.exec(inside) ?? [];
    const values = expand(plain).flatMap((name) => {
      if (active.includes(name)) return [''];
      return variables(name)?.flatMap((value) => expand(value, {}, name)) ?? [/^\w+$/.test(name) ? `\${${name}}` : ''];
    });
    if (from === undefined) return union(values);
    const stem = from.includes('%') ? '' : '%';
    return union(values.map((value) => patsubst(stem + from, stem + to, value)));
  }
  const args = argumentsOf(rest);
  switch (call) {
    case 'shell':
      return expand(rest).map((command) => `$( ${command} )`);
    case 'error':
    case 'warning':
    case 'info':
    case 'eval':
      return [''];
    case 'if':
      return union(expand(args[1]), expand(args[2]));
    case 'or':
    case 'and':
      return union(...args.map((arg) => expand(arg)));
    case 'call': {
      const [name = '', ...given] = args.map((arg) => arg.trim());
      const bound = Object.fromEntries(given.map((arg, at) => [at + 1, expand(arg).map(escapeMake)]));
      return expand(`$(${name})`, bound);
    }
    case 'foreach': {
      const items = union(expand(args[1]).flatMap((list) => (list.includes('$(') ? list : wordsIn(list))));
      const each = (item: string) => expand(args.slice(2).join(','), { [args[0]?.trim() ?? '']: [escapeMake(item)] });
      return concatenate(items.flatMap((item) => [each(item), [' ']]));
    }
    default:
      return union(combinations(args.map((arg) => expand(arg))).map((values) => textFunction(call, values)));
  }
}

export const escapeMake = (text: string): string => text.split('$').join('$$');
export const wordsIn = (text: string): string[] => text.match(/\S+/g) ?? [];

function textFunction(name: string, [first = '', second = '', third = '']: string[]): string {
  const each = (list: string, change: (word: string) => string): string =>
    list.includes('$(') ? COMPUTED : wordsIn(list).map(change).join(' ');
  switch (name) {
    case 'wildcard':
    case 'abspath':
    case 'realpath':
    case 'strip':
    case 'sort':
      return first.trim();
    case 'filter':
    case 'filter-out':
      return second;
    case 'firstword':
    case 'lastword':
      return first.includes('$(') ? first : (wordsIn(first).at(name === 'firstword' ? 0 : -1) ?? '');
    case 'dir':
      return each(first, (word) => `${posix.dirname(word)}/`);
    case 'notdir':
      return each(first, (word) => posix.basename(word));
    case 'addprefix':
      return each(second, (word) => first + word);
    case 'addsuffix':
      return each(second, (word) => word + first);
    case 'subst':
      return first ? third.split(first).join(second) : third;
    case 'patsubst':
      return patsubst(first, second, third);
    default:
      return COMPUTED;
  }
}

/** What `%` stands for, if a word fits a pattern. */
export function stemOf(pattern: string, word: string): string | undefined {
  const [head = '', tail] = pattern.split('%');
  if (tail === undefined) return pattern === word ? '' : undefined;
  const fits = word.length >= head.length + tail.length && word.startsWith(head) && word.endsWith(tail);
  return fits ? word.slice(head.length, word.length - tail.length) : undefined;
}

function patsubst(from: string, to: string, list: string): string {
  const change = (word: string): string => {
    const stem = stemOf(from.trim(), word);
    return stem === undefined ? word : to.split('%').join(stem);
  };
  return wordsIn(list).map(change).join(' ');
}
