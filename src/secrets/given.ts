import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isNotFound } from '../home/files.js';
import { type NightPlace, repoDir } from '../home/paths.js';
import { escapeRegExp, type Finder, type Secret } from './find.js';
import { formsOf } from './known.js';

type Place = Omit<NightPlace, 'nightId'>;

const START = 4;
/** A command may make a new key for each job. One that is still in use is noted again. */
const MAX_FINGERPRINTS = 3000;

/** It outlives the night, as its logs and worktrees do, and so holds no key: only enough to recognise one. */
export const givenKeysFile = (place: Place): string => join(repoDir(place), 'given-keys');

const fingerprint = (key: string): string =>
  `${key.slice(0, START)} ${key.length} ${createHash('sha256').update(key).digest('hex')}`;

const fingerprintsIn = (file: string): Set<string> =>
  new Set(readFileSync(file, 'utf8').split('\n').slice(0, -1).slice(-MAX_FINGERPRINTS));

/** Makes secrets of the keys that a job is about to get, wherever they came from. */
export async function noteGivenKeys(place: Place, keys: string[]): Promise<void> {
  const file = givenKeysFile(place);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await appendFile(file, '', { mode: 0o600 });
  const noted = fingerprintsIn(file);
  const added = [...new Set(formsOf(keys).map(fingerprint))].filter((line) => !noted.has(line));
  await appendFile(file, added.map((line) => `${line}\n`).join(''));
}

/** Also finds the keys that are given after it was made. */
export function createGivenFinder(place: Place): Finder {
  const file = givenKeysFile(place);
  let loaded: { size: number; find: Finder } | undefined;
  return (text) => {
    const size = sizeOf(file);
    if (!size) return [];
    if (loaded?.size !== size) loaded = { size, find: finderOf(fingerprintsIn(file)) };
    return loaded.find(text);
  };
}

function finderOf(fingerprints: Set<string>): Finder {
  const lengths = new Map<string, Set<number>>();
  for (const line of fingerprints) {
    const start = line.slice(0, START);
    lengths.set(start, (lengths.get(start) ?? new Set()).add(Number.parseInt(line.slice(START), 10)));
  }
  const starts = new RegExp(`(?=(${[...lengths.keys()].map(escapeRegExp).join('|') || '(?!)'}))`, 'g');
  return (text) => {
    const found: Secret[] = [];
    for (const { index, 1: start = '' } of text.matchAll(starts)) {
      for (const length of lengths.get(start) ?? []) {
        const key = text.slice(index, index + length);
        if (fingerprints.has(fingerprint(key)))
          found.push({ name: "an agent's key", start: index, end: index + length, parts: [key] });
      }
    }
    return found;
  };
}

function sizeOf(file: string): number {
  try {
    // Without the option, each miss would build an error.
    return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  } catch (error) {
    if (isNotFound(error)) return 0;
    throw error;
  }
}
