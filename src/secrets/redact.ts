import { hostname } from 'node:os';
import { userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { createFinder, escapeRegExp, type Finder, type Secret } from './find.js';
import { createGivenFinder } from './given.js';
import { knownSecrets } from './known.js';
import { createTruncatedFinder } from './truncated.js';

export interface Redactor {
  /** Replaces each secret with `[redacted]`, and changes nothing else. */
  text(text: string): string;
  /** A copy of a JSON value with `text` applied to every string. Property names stay. */
  deep<T>(value: T): T;
  /** For what leaves the machine: also without its paths and its name. */
  published(text: string): string;
}

export function createRedactor(profile: Profile, host = hostname(), known = knownSecrets(profile)): Redactor {
  const [whole, truncatedSecrets] = [createFinder(known, createGivenFinder(profile)), createTruncatedFinder(known)];
  const find: Finder = (input) => [...whole(input), ...truncatedSecrets(input)].sort((a, b) => a.start - b.start);
  const text = (input: string): string => redact(input, find);
  const deep = (value: unknown): unknown => {
    if (typeof value === 'string') return text(value);
    if (Array.isArray(value)) return value.map(deep);
    if (Object.prototype.toString.call(value) !== '[object Object]') return value;
    return Object.fromEntries(Object.entries(value as object).map(([name, entry]) => [name, deep(entry)]));
  };
  const local = [...localPaths(profile), ...hostNames(host)];
  return {
    text,
    deep: <T>(value: T) => deep(value) as T,
    published: (input) => local.reduce((rest, [pattern, name]) => rest.replace(pattern, name), text(input)),
  };
}

const MAX_ROUNDS = 5;

/** Removing a secret can lay bare one that was glued to it. Text that keeps doing so goes whole. */
function redact(input: string, find: Finder): string {
  let text = input;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const secrets = find(text);
    if (secrets.length === 0) return text;
    text = blank(text, secrets);
  }
  return '[redacted]';
}

function blank(text: string, secrets: Secret[]): string {
  let result = '';
  let done = 0;
  for (const { start, end } of secrets) {
    if (start >= done) result += `${text.slice(done, start)}[redacted]`;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

function localPaths({ repo, gitDir, worktrees, home, env }: Profile): [RegExp, string][] {
  const names: [string, string][] = [
    [worktrees, '[worktrees]'],
    [gitDir, '[repo]/.git'],
    [repo, '[repo]'],
    [home, '[state]'],
    [userHome(env).replace(/\/+$/, ''), '~'],
  ];
  return names
    .filter(([path]) => path.length > 1)
    .sort(([a], [b]) => b.length - a.length)
    .map(([path, name]) => {
      // A path of one step, such as /app, is also the middle of many others.
      const start = path.lastIndexOf('/') === 0 ? '(?<![\\w.\\]~-])' : '';
      return [new RegExp(`${start}(?:${escapeRegExp(path)}|${escapeRegExp(encodeURI(path))})(?![\\w-])`, 'g'), name];
    });
}

const COMMON_HOST =
  /^(.{0,3}|\d+|localhost|ubuntu|debian|fedora|linux|docker|server|host|runner|worker|build|test|main|home|work|node|desktop|laptop|sandbox|nightshift)$/i;

/** A host that is named by a common word gives nothing away, and replacing the word would spoil the text. */
const hostNames = (host: string): [RegExp, string][] =>
  [host, host.split('.')[0] ?? '']
    .filter((name) => !COMMON_HOST.test(name))
    .map((name) => [new RegExp(`(?<![\\w-])${escapeRegExp(name)}(?![\\w-])`, 'gi'), '[host]']);
