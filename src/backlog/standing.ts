import { byKey, type Item } from '../domain/item.js';
import { addTo } from '../domain/lists.js';
import { readPartKey } from '../domain/names.js';
import type { Trace } from './history.js';

/** Where an item stands tonight. `built` is its finished work, merged or not. */
export type Standing =
  | { is: 'fresh'; built: Trace[]; resume?: Trace; instruction?: string }
  | { is: 'done' | 'waiting'; built: Trace[]; reason: string; undone?: string };

type Known = Pick<Item, 'key' | 'aliases' | 'former' | 'textHash' | 'parked'>;

/** Gives the function that says where each of these items stands. */
export function createJudge(traces: Map<string, Trace>, items: Known[]): (item: Known) => Standing {
  const known = byKey(items);
  const keys = new Set(items.map(({ key }) => key));
  const splits = groupParts(traces);

  const judge = (item: Known, trace: Trace): Standing => {
    const [own = ''] = trace.keys;
    const isCovered = !hasKey(item, own) && trace.keys.some((key) => hasKey(item, key));
    const edited = !hasText(isCovered ? known.get(own) : item, trace.textHash);
    const where = trace.pr ?? trace.branch;
    const resume = trace.head && !isCovered ? trace : undefined;
    switch (trace.state) {
      case 'merged':
        return { is: 'done', built: [trace], reason: `Done and merged${where ? `: ${where}` : ''}` };
      case 'done':
        return { is: 'done', built: [trace], reason: `Done, and not merged yet: ${where}` };
      case 'closed':
        if (edited) return { is: 'fresh', built: [] };
        if (trace.undone)
          return {
            is: 'waiting',
            built: [],
            reason: `${trace.undone}. Edit the task to have it done again`,
            undone: trace.undone,
          };
        return waiting(
          `${trace.pr ? `${trace.pr} was closed` : 'Its branch was deleted'} unmerged. Edit the task to have it done again`,
        );
      case 'blocked':
        if (!edited && item.parked !== false)
          return waiting('Blocked on an earlier night. Edit the task, or answer its blocker');
        return {
          is: 'fresh',
          built: [],
          resume,
          instruction: `${trace.instruction ? `${trace.instruction}\n\n` : ''}This task was blocked, and the user has since ${edited ? 'changed its text or answered in it' : 'put it back in the queue'}.`,
        };
      default:
        // Work that the user skipped is not wanted, unless its PR is still open.
        if (trace.state === 'skipped' && !trace.pr) return { is: 'fresh', built: [] };
        return { is: 'fresh', built: [], resume, instruction: trace.instruction };
    }
  };

  const judgeParts = (item: Known, attempts: Trace[][]): Standing => {
    const judged = attempts.map((parts) => parts.map((part) => judge(item, part)));
    const built = judged.flat().flatMap((standing) => standing.built);
    const isWhole = (standings: Standing[]): boolean => {
      const done = standings.flatMap((standing) => standing.built);
      return done.length === readPartKey(done[0]?.keys[0] ?? '')?.count;
    };
    if (judged.some(isWhole)) return { is: 'done', built, reason: `Done in ${built.length} parts` };
    const rest = judged.flat().filter(({ is }) => is !== 'done');
    const next =
      rest.find(({ is }) => is === 'waiting') ?? rest.find((standing) => 'resume' in standing && standing.resume);
    return { ...(next ?? { is: 'fresh' }), built };
  };

  return (item) => {
    const sameText = (alias: string): boolean => !keys.has(alias) && hasText(item, traces.get(alias)?.textHash);
    const formerKey = item.former && !keys.has(item.former.key) ? item.former.key : '';
    const trace = traces.get(item.key) ?? traces.get(formerKey) ?? traces.get(item.aliases?.find(sameText) ?? '');
    const own = trace && judge(item, trace);
    const attempts = splits.get(item.key) ?? splits.get(formerKey);
    const parts = attempts && judgeParts(item, [...attempts.values()]);
    if (own && parts && parts.is !== 'done') return { ...own, built: [...parts.built, ...own.built] };
    if (!trace && !parts && item.parked) return waiting('Parked. Remove the label to have it done');
    return parts ?? own ?? { is: 'fresh', built: [] };
  };
}

export const hasMerged = ({ is, built }: Standing): boolean =>
  is === 'done' && built.every(({ state }) => state === 'merged');

/** Whether an item's text is not what its work was built from. It may then be new work under an old title. */
export const isRewritten = (item: Known, { built }: Standing): boolean =>
  built.some(({ keys, textHash }) => hasKey(item, keys[0]) && !hasText(item, textHash));

const hasKey = ({ key, former }: Known, other = ''): boolean => other === key || other === former?.key;

const hasText = (item: Known | undefined, hash = ''): boolean =>
  hash === item?.textHash || hash === item?.former?.textHash;

const waiting = (reason: string): Standing => ({ is: 'waiting', built: [], reason });

/** The traces of parts, by the key of the whole and then by the split. */
function groupParts(traces: Map<string, Trace>): Map<string, Map<string, Trace[]>> {
  const wholes = new Map<string, Map<string, Trace[]>>();
  for (const [key, trace] of traces) {
    const part = readPartKey(key);
    if (!part) continue;
    const splits = wholes.get(part.whole) ?? new Map<string, Trace[]>();
    wholes.set(part.whole, splits);
    addTo(splits, part.split, trace);
  }
  return wholes;
}
