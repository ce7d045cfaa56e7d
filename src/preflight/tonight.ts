import { readPulls } from '../backlog/away.js';
import { recall } from '../backlog/memory.js';
import { readBacklog } from '../backlog/read.js';
import type { TaskRecord } from '../domain/record.js';
import { takeOver } from '../domain/takeover.js';
import { ok, type Verdict, warn } from '../domain/verdict.js';
import type { Origin } from '../git/remote.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { connect, type GitHubRepo } from '../github/connect.js';
import type { Profile } from '../home/profile.js';
import { readRecords } from '../home/records.js';
import type { Tonight } from './opening.js';

/** Reads the backlog, and the memory of earlier nights. */
export async function gatherTonight(
  profile: Profile,
  { base }: Origin,
  repo: GitHubRepo | undefined,
): Promise<{ tonight: Tonight; looked: string[]; verdicts: Verdict[] }> {
  const github = repo && connect(repo);
  const [backlog, records, { pulls, ...onPulls }] = await Promise.all([
    readBacklog(profile, github),
    readRecords(profile.repo),
    readPulls(github),
  ]);
  const { fresh, left, resumed, foundations } = await recall(profile, backlog.items, { records, pulls, base });

  const closed = new Set(pulls.filter(({ state }) => state !== 'open').map(({ url }) => url));
  const stillOpen = async ({ pr = '', branch, head = '' }: TaskRecord): Promise<boolean> =>
    !closed.has(pr) &&
    (await resolveCommit(profile, `refs/heads/${branch}`)) !== undefined &&
    !(await isAncestor(profile, head, base.commit));
  const carried = await takeOver(records, backlog.items, stillOpen);
  const numbers = new Set(carried.map(({ task }) => task.number));

  const away = backlog.away ?? onPulls.away;
  const tonight = {
    items: fresh.filter(({ number }) => !numbers.has(number)),
    left: left.filter(({ number }) => !numbers.has(number)),
    resumed,
    foundations,
    carried,
    taskFiles: backlog.files,
    nextNumber: Math.max(backlog.items.length, ...numbers) + 1,
    unread: away !== undefined,
  };
  const found = `The backlog has ${fresh.length} item${fresh.length === 1 ? '' : 's'} to do${carried.length > 0 ? `, and ${carried.length} to finish reviewing` : ''}.`;
  const waits = warn(
    `Issues and earlier PRs could not be read, so the night waits for them before it plans. ${away}`,
    'Ctrl-C leaves it waiting.',
  );
  const verdicts = [away ? waits : ok(found), ...backlog.verdicts, ...onPulls.verdicts];
  return { tonight, looked: backlog.looked, verdicts };
}

export const hasWork = ({ items, carried, unread }: Tonight): boolean => unread || items.length + carried.length > 0;
