import { basename } from 'node:path';
import { addTo } from '../domain/lists.js';
import { normalise } from '../domain/names.js';
import { plainText } from './shapes/outline.js';

/** Whatever an `After:` can name: an entry of a file, open or finished, or an issue. */
export interface Nameable {
  title: string;
  id?: string;
  path?: string;
  issue?: number;
  done: boolean;
  /** Its file is not read for tasks, so only its whole title or its id names it. */
  isElsewhere?: boolean;
  /** Its id is its file's, and so means the same in the files beside it. */
  isFile?: boolean;
  /** Absent for what is finished or left out. */
  number?: number;
}

export type Named = { target: Nameable } | { issue: number } | { problem: string };

const NOTHING = /^\W*(?:none|nothing|n\/a)?\W*$/i;
// A search for part of a title reads the whole backlog, so their number is bounded.
const MAX_SEARCHES = 500;

/** Gives the function that finds what an `After:` value names. */
export function createResolver(all: Nameable[], hasIssues: boolean): (value: string, from: Nameable) => Named[] {
  const index = new Map<string, Nameable[]>();
  const titles = all.map((target) => {
    const title = normalise(target.title);
    const names = [
      `title ${title}`,
      `id ${unpadded(normalise(target.id ?? ''))}`,
      `file ${target.isFile && /\d[\d.]*$/.exec(target.id ?? '')?.[0].replace(/^0+(?=\d)/, '')}`,
      `stem ${target.isFile && normalise(basename(target.path ?? '').replace(/\.\w+$/, ''))}`,
      `issue ${target.issue}`,
      `number ${target.number}`,
    ];
    for (const name of names) addTo(index, name, target);
    return target.isElsewhere ? '' : `-${title}-`;
  });
  let searches = 0;

  const candidates = (name: string, from: Nameable, partly: boolean): Nameable[] => {
    const others = (key: string): Nameable[] => (index.get(key) ?? []).slice(0, 100).filter((other) => other !== from);
    const number = /^(?:task |item |step )?#?(\d+)\.?$/i.exec(name)?.[1];
    const words = normalise(number ?? name);
    const ids = others(`id ${unpadded(words)}`);
    // Backlog.md writes `task-7` for the task whose id is `BACK-7`.
    const serial = /^(?:task[- ]|#)?0*(\d[\d.]*)$/i.exec(name)?.[1];
    const files = from.isFile && from.id && serial ? others(`file ${serial}`) : undefined;
    if (number) {
      const written = ids.filter(({ path }) => path === from.path);
      return files ?? (written.length > 0 ? written : others(`number ${number}`));
    }
    const stems = from.isFile ? others(`stem ${normalise(basename(name).replace(/\.md$/, ''))}`) : [];
    const exact = [[...others(`title ${words}`), ...ids], files ?? [], stems].find(({ length }) => length > 0) ?? [];
    if (exact.length > 0 || !partly || searches++ >= MAX_SEARCHES) return exact;
    const part = `-${words.replace(/^the-|-(?:task|item)$/g, '')}-`;
    return all.filter((other, at) => other !== from && titles[at]?.includes(part));
  };

  const resolve = (name: string, from: Nameable): Named => {
    const issue = Number(/^(?:issue ?#?|#)(\d+)\.?$/i.exec(name)?.[1]);
    if (issue && (hasIssues || /^issue/i.test(name))) {
      const [target] = index.get(`issue ${issue}`) ?? [];
      return target ? { target } : { issue };
    }
    const found = [...new Set(candidates(name, from, true))];
    const [target, rival] = narrow(
      narrow(
        narrow(found, ({ isElsewhere }) => !isElsewhere),
        ({ path }) => path === from.path,
      ),
      ({ done }) => !done,
    );
    if (!target) return { problem: `"${name}" names no task` };
    return rival && !rival.done ? { problem: `"${name}" names more than one task` } : { target };
  };

  return (value, from) => {
    const text = plainText(value);
    if (NOTHING.test(text)) return [];
    // A title may itself hold a comma or an "and".
    const splits = (name: string, by: RegExp): string[] =>
      /^[#\d\s,]+$/.test(name) || candidates(name, from, false).length === 0 ? name.split(by) : [name];
    return splits(text, /[,;]\s*(?:and )?|(?<=\d) (?=#)/)
      .flatMap((name) =>
        name.includes(' and ') && candidates(name, from, true).length === 0 ? name.split(' and ') : name,
      )
      .filter((name) => name.trim())
      .map((name) => resolve(name.trim(), from));
  };
}

const unpadded = (id: string): string => id.replace(/(?<!\d)0+(?=\d)/g, '');

function narrow<T>(all: T[], prefer: (one: T) => boolean): T[] {
  const preferred = all.filter(prefer);
  return preferred.length > 0 ? preferred : all;
}
