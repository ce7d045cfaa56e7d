import type { Item } from '../domain/item.js';
import { type PullMarker, readPullMarker } from '../domain/markers.js';
import { kindOf, readPartKey } from '../domain/names.js';
import type { NightRecord, TaskRecord } from '../domain/record.js';
import { isAncestor, type Repo } from '../git/run.js';
import { markedCommits, nightBranches } from '../git/trailers.js';
import { createUndoneCheck } from './undone.js';

export interface Past {
  /** Oldest first. */
  records: NightRecord[];
  pulls: {
    url: string;
    number: number;
    branch: string;
    base?: string;
    body: string;
    state: 'open' | 'merged' | 'closed';
  }[];
  base: { branch: string; commit: string };
}

/** What became of a task on earlier nights. */
export interface Trace {
  state: 'merged' | 'done' | 'closed' | 'blocked' | 'unfinished' | 'skipped';
  /** The task's own key, then those that it covers. */
  keys: string[];
  textHash: string;
  branch?: string;
  /** Set while the branch exists. */
  head?: string;
  baseCommit?: string;
  pr?: string;
  /** What the user has said of it since: an answer, or an overruling. */
  instruction?: string;
  /** Why it is closed although it was finished: its branch was emptied, or its merge reverted. */
  undone?: string;
}

export interface History {
  traces: Map<string, Trace>;
  /** Branch names that a new task must not take. */
  taken: Set<string>;
}

const STATES: Record<TaskRecord['status'], Trace['state']> = {
  done: 'done',
  blocked: 'blocked',
  skipped: 'skipped',
  stopped: 'unfinished',
  running: 'unfinished',
  todo: 'unfinished',
};

/**
 * The last word on each key. Branches are outranked by records, those by PRs, and all by what has merged.
 * Finished work is looked for in the code; given the open items, only theirs is.
 */
export async function readHistory(
  repo: Repo,
  { records, pulls, base }: Past,
  open?: Pick<Item, 'key' | 'aliases' | 'former'>[],
): Promise<History> {
  const [branches, inBase] = await Promise.all([nightBranches(repo, base.commit), markedCommits(repo, [base.commit])]);
  const merged = inBase.flatMap(({ markers }) => markers).filter(({ complete }) => complete);
  const attempts = new Set(merged.map(attemptOf));
  const latest = new Map(merged.toReversed().flatMap((marker) => marker.keys.map((key) => [key, attemptOf(marker)])));
  const whyUndone = await createUndoneCheck(repo, base, inBase);
  const openKeys = open && new Set(open.flatMap(({ key, aliases = [], former }) => [key, ...aliases, former?.key]));
  const matters = (key: string): boolean =>
    !openKeys || kindOf(key) === 'lever' || openKeys.has(readPartKey(key)?.whole ?? key);
  const heads = new Map(branches.map(({ branch, head }) => [branch, head]));
  const owners = new Map(branches.map(({ branch, marker }) => [branch, marker?.keys[0]]));
  const traces = new Map<string, Trace>();
  // A PR that merged into another task's branch counts as merged once its commits' trailers reach the base.
  const astray = new Set(pulls.filter((pull) => pull.base?.startsWith('nightshift/')).map(({ url }) => url));
  const recorded = new Map<string, TaskRecord>();
  const note = async (given: Trace): Promise<void> => {
    const state = given.state === 'merged' && astray.has(given.pr ?? '') ? 'done' : given.state;
    const isFinished = (state === 'merged' || state === 'done') && given.keys.some(matters);
    const task = recorded.get(given.keys[0] ?? '');
    const ownTask = task?.textHash === given.textHash ? task : undefined;
    const undone = isFinished ? await whyUndone({ ...given, state }, ownTask) : undefined;
    for (const key of given.keys) {
      const known = traces.get(key);
      // Work that was undone says nothing of another attempt, made after the task was edited.
      const isOther =
        known && known.textHash !== given.textHash && (!known.undone || attemptOf(given) !== latest.get(key));
      if (known?.state === 'merged' || (undone && isOther)) continue;
      traces.set(key, undone ? { ...given, state: 'closed', undone } : { ...given, state });
    }
  };

  for (const task of records.flatMap(({ tasks }) => tasks)) {
    // A night that never got to a task says nothing new of it.
    if (task.branch || task.instruction || task.settled || task.status === 'blocked' || task.status === 'done')
      recorded.set(task.key, task);
  }

  for (const { branch, head, marker } of branches) {
    // A branch that was squashed into the base says no more than the base does.
    if (marker && !(marker.complete && attempts.has(attemptOf(marker))))
      await note({ ...marker, state: marker.complete ? 'done' : 'unfinished', branch, head });
  }

  for (const task of recorded.values()) {
    const { key, covers, status, textHash, branch, baseCommit, pr, head: last, settled, instruction } = task;
    const tip = heads.get(branch ?? '');
    // Another task may have taken the name of a deleted branch.
    const head = tip === last || (owners.get(branch ?? '') ?? key) === key ? tip : undefined;
    const state = settled ?? STATES[status];
    const trace = { state, keys: [key, ...covers], textHash, branch, head, baseCommit, pr, instruction };
    if (settled || status !== 'done' || head || pr) await note(trace);
    // Deleting a finished branch that has no PR is how its work is turned down.
    else await note({ ...trace, state: last && (await isAncestor(repo, last, base.commit)) ? 'merged' : 'closed' });
  }

  for (const pull of [...pulls].sort(
    (a, b) => Number(a.state === 'open') - Number(b.state === 'open') || a.number - b.number,
  )) {
    const marker = readPullMarker(pull.body) ?? unmarked(pull, traces);
    if (!marker) continue;
    const task = recorded.get(marker.keys[0] ?? '');
    const onItsBranch = task?.branch === pull.branch;
    // The task was taken up again after this PR was closed.
    const newer = traces.get(marker.keys[0] ?? '');
    if (pull.state === 'closed' && newer && newer.branch !== pull.branch && newer.textHash !== marker.textHash)
      continue;
    const latest = onItsBranch && marker.status !== 'done' ? task : marker;
    await note({
      state: pull.state === 'open' ? STATES[latest.status] : pull.state,
      keys: marker.keys,
      textHash: latest.textHash,
      branch: pull.branch,
      head: heads.get(pull.branch),
      baseCommit: onItsBranch ? task.baseCommit : undefined,
      pr: pull.url,
      instruction: onItsBranch ? task.instruction : undefined,
    });
  }

  for (const marker of merged) await note({ ...marker, state: 'merged' });
  return { traces, taken: new Set([...heads.keys(), ...pulls.map(({ branch }) => branch)]) };
}

const attemptOf = ({ keys, textHash }: Pick<Trace, 'keys' | 'textHash'>): string => `${textHash} ${keys[0]}`;

/** For a PR whose body was rewritten, or that the user opened from a night's branch. */
function unmarked(pull: Past['pulls'][number], traces: Map<string, Trace>): PullMarker | undefined {
  const known = [...traces.values()].find(({ branch, pr }) => (pr ? pr === pull.url : branch === pull.branch));
  return (
    known && { keys: known.keys, textHash: known.textHash, status: known.state === 'blocked' ? 'blocked' : 'done' }
  );
}
