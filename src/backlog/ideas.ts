import { readdir } from 'node:fs/promises';
import type { Item } from '../domain/item.js';
import { kindOf, madeKey } from '../domain/names.js';
import type { Source } from '../domain/proposals.js';
import type { NightRecord } from '../domain/record.js';
import { ok, type Verdict } from '../domain/verdict.js';
import type { Profile } from '../home/profile.js';
import { readFiles } from './found.js';
import type { History } from './history.js';

const MAX_IDEAS = 100;

/** What earlier nights suggested, the latest first. */
export const earlierSuggestions = (records: NightRecord[]): string[] => [
  ...new Set(records.toReversed().flatMap(({ suggestions }) => suggestions.map(({ text }) => text))),
];

/** The ideas for a night with an empty backlog. There is no source while earlier ones wait for the user. */
export async function gatherIdeas(
  profile: Profile,
  { items, files }: { items: Item[]; files: string[] },
  records: NightRecord[],
  { traces }: History,
): Promise<{ source?: Source<'ideas'>; verdicts: Verdict[] }> {
  const offers = [...traces].filter(([key]) => kindOf(key) === 'ideas').map(([, trace]) => trace);
  const waiting = offers.find(({ state, pr }) => state === 'done' || (state === 'blocked' && pr));
  if (waiting) return { verdicts: [ok(`Ideas wait for you to merge or close ${waiting.pr ?? waiting.branch}.`)] };

  const names = (await readdir(profile.repo)).filter((name) => /^ideas\.md$/i.test(name));
  const { found, verdicts } = await readFiles(profile, names);
  const known = new Set([
    ...offers.filter(({ state }) => state !== 'unfinished' && state !== 'blocked').flatMap(({ keys }) => keys.slice(1)),
    ...items.map(({ title }) => madeKey('idea', title)),
  ]);
  const raw = [
    ...[...found.values()].flat().filter(({ done, aside }) => !done && !aside),
    ...earlierSuggestions(records).map((title) => ({ title, body: '' })),
  ];
  const ideas = [...new Map(raw.map(({ title, body }) => [madeKey('idea', title), { title, body }]))]
    .filter(([key]) => !known.has(key))
    .slice(0, MAX_IDEAS)
    .map(([, { title, body }]) => ({ title, body: body.slice(0, 2000) }));
  if (ideas.length === 0 && profile.settings.whenEmpty !== 'ideate')
    return { verdicts: [...verdicts, ok('There is no new idea in IDEAS.md or in earlier Suggestions.')] };

  // Unless other files are named, a new TODO.md is read too.
  const named = profile.settings.sources || profile.choices.tasks.length > 0;
  const file =
    files.find((path) => /^todo\.md$/i.test(path)) ?? files.find((path) => named && path.endsWith('.md')) ?? 'TODO.md';
  const plan = ideas.length > 0 ? `scores the ideas on file (${ideas.length})` : 'looks for ideas in the repository';
  return {
    source: { is: 'ideas', file, ideas, known: [...known] },
    verdicts: [...verdicts, ok(`The planner ${plan}, and the best are offered for ${file}.`)],
  };
}
