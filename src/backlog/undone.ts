import type { TaskRecord } from '../domain/record.js';
import { changesBetween } from '../git/diff.js';
import { existingCommits } from '../git/history.js';
import { git, isAncestor, type Repo, resolveCommit } from '../git/run.js';
import { type MarkedCommit, markedCommits } from '../git/trailers.js';
import { fateOf } from '../git/work.js';
import type { Past, Trace } from './history.js';

const EMPTIED = 'Its branch was emptied';

/** Why work that a record, a PR or a trailer calls finished is not there; nothing if it is, or if git cannot tell. */
export type UndoneCheck = (trace: Trace, task?: TaskRecord) => Promise<string | undefined>;

export async function createUndoneCheck(repo: Repo, base: Past['base'], inBase: MarkedCommit[]): Promise<UndoneCheck> {
  // `land` without GitHub pushes nothing, and a revert may not be pushed yet.
  const local = (await resolveCommit(repo, `refs/heads/${base.branch}`)) ?? base.commit;
  const isAhead = local === base.commit || (await isAncestor(repo, base.commit, local));
  const tips = isAhead ? [local] : [base.commit, local];
  const unpushed = local === base.commit ? [] : await markedCommits(repo, [local, `^${base.commit}`]);
  const marked = [...unpushed, ...inBase];

  const whyNotMerged: UndoneCheck = async (trace, task) => {
    const own = commitsOf(trace, marked);
    const work = own.length > 0 ? own : await recordedCommits(repo, task);
    if (!work) return undefined;
    for (const tip of tips) {
      const fate = await fateOf(repo, work, tip);
      if (fate.is === 'present') return undefined;
      if (fate.is === 'reverted')
        return fate.by ? `Its work was reverted in ${fate.by.slice(0, 7)}` : `Its work was taken out of ${base.branch}`;
    }
    return `Its work is not in ${base.branch}`;
  };

  const whyNotOnBranch: UndoneCheck = async (trace, task) => {
    const { head, baseCommit } = trace;
    if (!head) return undefined;
    const own = commitsOf(trace, await markedCommits(repo, [head, `^${base.commit}`]));
    if (own.length > 0) return (await fateOf(repo, own, head)).is === 'present' ? undefined : EMPTIED;
    // Its own commits are gone: the user rewrote them, merged them, or reset the branch.
    const [start] = await existingCommits(repo, [baseCommit]);
    const isBare =
      (await isAncestor(repo, head, base.commit)) || (start && (await changesBetween(repo, start, head)).length === 0);
    if (!isBare) return undefined;
    const isKnown = commitsOf(trace, marked).length > 0 || (await recordedCommits(repo, task));
    return !isKnown || (await whyNotMerged(trace, task)) ? EMPTIED : undefined;
  };

  const answers = new Map<string, Promise<string | undefined>>();
  return (trace, task) => {
    const { state, keys, textHash, head } = trace;
    const question = JSON.stringify([keys[0], textHash, state === 'merged' || head, task?.head]);
    const answer = answers.get(question) ?? (state === 'merged' ? whyNotMerged : whyNotOnBranch)(trace, task);
    answers.set(question, answer);
    return answer;
  };
}

/** The commits of this attempt at the task, oldest first. Its text may have changed while it was unfinished. */
function commitsOf({ keys: [key], textHash }: Trace, newestFirst: MarkedCommit[]): string[] {
  const ids: string[] = [];
  for (const { id, markers } of newestFirst) {
    const marker = markers.find(({ keys }) => keys[0] === key);
    if (!marker) continue;
    if (marker.textHash === textHash || (ids.length > 0 && !marker.complete)) ids.push(id);
    else if (ids.length > 0) break;
  }
  return ids.reverse();
}

/** For work whose trailers a squash has dropped. Nothing if this clone no longer has those commits. */
async function recordedCommits(repo: Repo, task?: TaskRecord): Promise<string[] | undefined> {
  const { head = '', baseCommit = '' } = task ?? {};
  const present = head && baseCommit ? await existingCommits(repo, [head, baseCommit]) : [];
  if (!present.includes(head) || !present.includes(baseCommit)) return undefined;
  const ids = await git(repo, ['rev-list', '--first-parent', '--no-merges', '--reverse', head, `^${baseCommit}`, '--']);
  return ids.split('\n').filter(Boolean);
}
