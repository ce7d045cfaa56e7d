import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { Refusal } from '../domain/refusal.js';
import { namesIn } from '../home/inside.js';
import type { Profile } from '../home/profile.js';
import { pathIn } from './file.js';

export interface Sources {
  /** Task files that come before the labelled issues, and those that come after. */
  first: string[];
  later: string[];
  labelled: boolean;
  assigned: boolean;
  looked: string[];
}

const TODO_FILES = ['TODO.md', 'TODO', 'TODO.txt', 'TODO.org'];
const USUAL = [...TODO_FILES, 'PLAN.md', 'docs/plans/', 'ROADMAP.md'];
export const ISSUE_WORDS = ['issues', 'labelled', 'assigned'];
const SHELVED = /^(?:\..*|node_modules|_?(?:archived?|archives|completed?|done|finished|old|templates?))$/i;
const IN_A_FOLDER = /^(?!(?:readme|index|.*template)\.)[^.].*\.(?:md|markdown|txt|org)$/i;

export async function findSources({ repo, settings, choices }: Profile): Promise<Sources> {
  if (choices.tasks.length > 0) {
    const looked = await Promise.all(choices.tasks.map((path) => named(repo, path)));
    const first = (await Promise.all(looked.map((path) => filesAt(repo, path)))).flat();
    return { first, later: [], labelled: false, assigned: false, looked };
  }
  const wanted = settings.sources ?? [...USUAL, 'issues'];
  const looked = wanted.filter((source) => !ISSUE_WORDS.includes(source));
  const paths = (await Promise.all(looked.map((pattern) => matching(repo, pattern)))).flat();
  const isTodo = (path: string): boolean => /^todo(?:\.|$)/i.test(basename(path));
  return {
    first: paths.filter(isTodo),
    later: paths.filter((path) => !isTodo(path)),
    labelled: wanted.includes('issues') || wanted.includes('labelled'),
    assigned: wanted.includes('issues') || wanted.includes('assigned'),
    looked,
  };
}

/** Whether a file's first line, being no task itself, says that the file is not for us. */
export function optsOut(lines: string[]): boolean {
  const first = lines.find((line) => line.trim())?.slice(0, 500) ?? '';
  if (/^\s*[-*+] \[.\]/.test(first)) return false;
  return /\b(?:not|no|never|don['’]t|ignored?|skip(?:ped)?)\b[^.]{0,30}night ?shift|night ?shift\W{0,3}(?:\w+ ){0,2}(?:ignore|skip|off|false|no|not|never|don['’]t|keep out)\b/i.test(
    first,
  );
}

async function named(repo: string, path: string): Promise<string> {
  const absolute = resolve(repo, path);
  if (!(await stat(absolute).catch(() => undefined))) {
    throw new Refusal(
      `The task file ${path} does not exist.`,
      'Check the path, which is relative to where you typed it.',
    );
  }
  const inside = pathIn(repo, absolute);
  // The user's shell may reach the repository through a link.
  return inside !== absolute
    ? inside
    : pathIn(await realpath(repo), join(await realpath(dirname(absolute)), basename(absolute)));
}

async function matching(repo: string, pattern: string): Promise<string[]> {
  const { base, isGlob } = picomatch.scan(pattern);
  // The settings are committed text, so unlike `--tasks` they cannot name a file elsewhere.
  if (pathIn(repo, base).startsWith('/')) {
    throw new Refusal(
      `The source ${pattern} lies outside the repository.`,
      'Take it out of `sources`, and name it with --tasks.',
    );
  }
  if (isGlob) {
    const matches = picomatch(pattern, { nocase: true });
    return (await walk(repo, pathIn(repo, base))).filter((path) => matches(path));
  }
  const path = pathIn(repo, pattern);
  const siblings = await namesIn(resolve(repo, dirname(path)));
  const spellings = siblings.filter((name) => name.toLowerCase() === basename(path).toLowerCase()).sort();
  return (await Promise.all(spellings.map((name) => filesAt(repo, join(dirname(path), name))))).flat();
}

async function filesAt(repo: string, path: string): Promise<string[]> {
  if (!(await stat(resolve(repo, path)).catch(() => undefined))?.isDirectory()) return [path];
  return (await walk(repo, path)).filter((file) => IN_A_FOLDER.test(basename(file)));
}

async function walk(repo: string, folder: string): Promise<string[]> {
  const entries = await readdir(resolve(repo, folder), { withFileTypes: true }).catch(() => []);
  entries.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  const paths: string[][] = [];
  for (const entry of entries) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) paths.push([path]);
    else if (!SHELVED.test(entry.name)) paths.push(await walk(repo, path));
  }
  return paths.flat();
}
