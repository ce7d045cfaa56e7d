import type { NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { existingCommits } from '../git/history.js';
import { hasIdentity, wantsSigning } from '../git/identity.js';
import { isAncestor } from '../git/run.js';
import type { GitHub } from '../github/connect.js';
import { listNightPulls } from '../github/pulls.js';
import type { Profile } from '../home/profile.js';
import { OUR_IDENTITY } from '../preflight/repository.js';
import { inCheckout } from './checkout.js';
import { chooseTasks, leaveOutStacked, leaveOutUnreviewed } from './choose.js';
import { allHeld, type Held, nameOf } from './held.js';
import type { Landing, LandRequest, Venue } from './landing.js';
import { onGitHub } from './pulls.js';
import type { User } from './user.js';

export interface Survey {
  /** Tasks that have merged or were closed since the night. Only the copies in hand show that yet. */
  ended: (Held & { as: 'merged' | 'closed'; text: string })[];
  /** Absent when there is nothing to land. */
  work?: { landing: Landing; venue: Venue };
}

/** Finds out what is to land, and where. It writes no record, so a night may still be waiting. */
export async function survey(
  profile: Profile,
  request: LandRequest,
  user: User,
  records: NightRecord[],
): Promise<Survey> {
  const ended: Survey['ended'] = [];
  const end = ({ record, task }: Held, as: 'merged' | 'closed', text: string): void => {
    task.settled = as;
    ended.push({ record, task, as, text });
  };
  const chosen = chooseTasks(records, request.names);
  const github = chosen.some(({ task }) => task.pr) ? needed(request.github) : undefined;
  const pulls = github ? await listNightPulls(github) : [];
  const byUrl = new Map(pulls.map((pull) => [pull.url, pull]));
  const pullOf = ({ task }: Held) => byUrl.get(task.pr ?? '');
  const all = allHeld(records);
  for (const held of all) {
    const state = pullOf(held)?.state ?? 'open';
    if (state !== 'open' && held.task.settled !== state && held.task.settled !== 'merged')
      end(held, state, `Its PR was ${state}`);
  }
  for (const held of chosen.filter(({ task }) => task.settled))
    user.tell(`The PR of ${nameOf(held)} is ${held.task.settled} already.`);
  const queue = chosen.filter(({ task }) => !task.settled).map((held) => ({ ...held, pull: pullOf(held), head: '' }));
  const branch = queue[0]?.record.setup.base.branch;
  if (!branch) return { ended };

  const author = (await hasIdentity(profile)) ? undefined : OUR_IDENTITY;
  const identity = { author, sign: await wantsSigning(profile) };
  const landing: Landing = { profile, user, branch, base: '', queue, merged: [], identity };
  const venue = github ? await onGitHub(landing, github, pulls, request) : inCheckout(landing, request.method);
  await venue.look();
  // A PR that was merged into its parent's branch is not in the base yet.
  const inBase = all.filter((held) => held.task.settled === 'merged' && (pullOf(held)?.base ?? branch) === branch);
  landing.merged = await existingCommits(
    profile,
    inBase.flatMap((held) => [held.task.head, pullOf(held)?.head]),
  );
  for (const entry of queue)
    if (await isAncestor(profile, entry.head, landing.base)) end(entry, 'merged', `It is in ${branch}`);
  landing.queue = queue.filter(({ task }) => !task.settled);

  const named = request.names.length > 0;
  if (!named) leaveOutUnreviewed(landing);
  for (const reason of await leaveOutStacked(landing, records)) {
    if (named) throw reason;
    user.tell(`Left out: ${reason.message} ${reason.repair}`);
  }
  return { ended, work: landing.queue.length > 0 ? { landing, venue } : undefined };
}

function needed(github: GitHub | undefined): GitHub {
  if (github) return github;
  throw new Refusal('These tasks have PRs, and GitHub cannot be used.', 'See why: nightshift doctor');
}
