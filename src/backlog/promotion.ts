import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Answer } from '../domain/answers.js';
import { madeKey } from '../domain/names.js';
import type { Source } from '../domain/proposals.js';
import { LINE_BREAK } from './file.js';
import { encodeLike } from './patch.js';
import { LEAVE_LABEL } from './shapes/fields.js';
import { readEntries } from './shapes/read.js';
import { optsOut } from './sources.js';

export const MIN_SCORE = 6;
export const MAX_PROMOTED = 5;

export type ScoredIdea = NonNullable<Answer<'propose'>['ideas']>[number] & { keys: string[] };

/** The ideas that trace to a raw one, where there are any, and were never offered; the best first. */
export function rankIdeas({ ideas: raw, known }: Source<'ideas'>, answer: Answer<'propose'>): ScoredIdea[] {
  const seen = new Set(known);
  return (answer.ideas ?? [])
    .toSorted((a, b) => b.score - a.score)
    .flatMap((idea) => {
      const origin = raw[(idea.number ?? 0) - 1];
      const title = asText(idea.title);
      const keys = [...new Set([title, origin?.title ?? title].map((name) => madeKey('idea', name)))];
      if ((raw.length > 0 && !origin) || !title || !idea.doneCheck.trim() || keys.some((key) => seen.has(key)))
        return [];
      // Only the user gives leave.
      if (LEAVE_LABEL.test(asItems([{ ...idea, title, keys }]))) return [];
      for (const key of keys) seen.add(key);
      return { ...idea, title, keys };
    });
}

/** The ideas as items of a task file. */
export const asItems = (ideas: ScoredIdea[]): string =>
  ideas
    .flatMap(({ title, detail, doneCheck }) => [
      `- [ ] ${title}`,
      // The label keeps a detail from being read as a list, a fence or a field.
      ...(detail?.trim() ? [`  Detail: ${asText(detail)}`] : []),
      `  Done when: ${asText(doneCheck)}`,
    ])
    .join('\n');

const asText = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

/** What to add to a task file's bytes for it to list these items as open, or nothing if no heading makes it. */
export function additionTo(path: string, bytes: Buffer, items: string): Buffer | undefined {
  const text = legacyHookDecode(bytes);
  if (optsOut(text.split(LINE_BREAK))) return undefined;
  const open = (all: string, from = 0): number =>
    readEntries(path, all.split(LINE_BREAK)).entries.filter(({ line, done, aside }) => line >= from && !done && !aside)
      .length;
  const gap = !text.trim() ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  const own = text.split(LINE_BREAK).length - 1;
  // The file may end in a Done section, at any depth.
  const addition = (gap ? ['', '## Next\n\n', '# Next\n\n'] : ['# TODO\n\n'])
    .map((heading) => `${gap}${heading}${items}\n`.replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n'))
    .find((more) => open(text + more, own) === open(items));
  return addition === undefined ? undefined : encodeLike(bytes, addition);
}
