import { z } from 'zod';
import { taskStatusSchema } from './record.js';

/** What a branch's commits say of its task. */
export interface CommitMarker {
  /** The task's key, then the keys that it covers. */
  keys: string[];
  textHash: string;
  /** The task's work is finished as of this commit. */
  complete: boolean;
}

export const TRAILERS = { key: 'Nightshift-Task', text: 'Nightshift-Text', status: 'Nightshift-Status' };

/** Holds the rest of a key that is longer than the repository lets a line be. */
const MORE = `${TRAILERS.key}-More`;

/** The last paragraph of every commit that a night makes. */
export const trailers = ({ keys, textHash, complete }: CommitMarker, maxLine = Infinity): string =>
  [
    ...keys.flatMap((key) => keyTrailers(key, maxLine)),
    `${TRAILERS.text}: ${textHash}`,
    `${TRAILERS.status}: ${complete ? 'done' : 'partial'}`,
  ].join('\n');

function keyTrailers(key: string, maxLine: number): string[] {
  const whole = `${TRAILERS.key}: ${key}`;
  if (whole.length <= maxLine) return [whole];
  // Git trims lines, so no part starts or ends with a space.
  const parts = key.match(new RegExp(`.{1,${maxLine - MORE.length - 2}}(?<! )(?! )|.+`, 'gu')) ?? [];
  return parts.map((part, at) => `${at === 0 ? TRAILERS.key : MORE}: ${part}`);
}

// A squash merge keeps each commit's trailers in the middle of its message, and git's own indents them.
const BLOCK = new RegExp(
  `((?:^ *${TRAILERS.key}: .+\\n(?: *${MORE}: .+\\n)*)+) *${TRAILERS.text}: (.+)\\n *${TRAILERS.status}: (done|partial)$`,
  'gm',
);

/** Every block of trailers in a commit message, in order. */
export const readTrailers = (message: string): CommitMarker[] =>
  [...message.replaceAll('\r', '').matchAll(BLOCK)].map(([, keys = '', textHash = '', status]) => ({
    keys: keys
      .replace(new RegExp(`\\n *${MORE}: `, 'g'), '')
      .trim()
      .split('\n')
      .map((line) => line.trim().slice(TRAILERS.key.length + 2)),
    textHash,
    complete: status === 'done',
  }));

export const withoutTrailers = (message: string): string => message.replaceAll('\r', '').replace(BLOCK, '').trim();

const pullMarkerSchema = z.object({ keys: z.array(z.string()).min(1), textHash: z.string(), status: taskStatusSchema });
export type PullMarker = z.infer<typeof pullMarkerSchema>;

/** The HTML comment that ends a PR's body. `keys` are the task's key, then the keys that it covers. */
export function pullMarker({ keys, textHash, status }: PullMarker): string {
  const json = JSON.stringify({ keys, textHash, status });
  return `<!-- nightshift ${json.replace(/[<>@]|-(?=-)/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`)} -->`;
}

/** Only the last marker counts, since an agent's text comes before ours. */
export function readPullMarker(body: string | null | undefined): PullMarker | undefined {
  const json = [...(body ?? '').matchAll(/<!-- nightshift (\{[^<>]*\}) -->/g)].at(-1)?.[1];
  try {
    return json === undefined ? undefined : pullMarkerSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
