import type { NightRecord } from '../domain/record.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import { treeOf } from '../git/commit.js';
import { existingCommits } from '../git/history.js';
import { hasIdentity, wantsSigning } from '../git/identity.js';
import { isAncestor } from '../git/run.js';
import type { GitHub } from '../github/connect.js';
import type { Method } from '../github/merge-rules.js';
import { listNightPulls, type NightPull } from '../github/pulls.js';
import type { Profile } from '../home/profile.js';
import { OUR_IDENTITY } from '../preflight/repository.js';
import { inCheckout } from './checkout.js';
import { chooseTasks, leaveOutStacked, unmergedEarlier } from './choose.js';
import { allHeld, closedRecords, type Held, nameOf, settle } from './held.js';
import type { Landing, Venue } from './landing.js';
import { onGitHub } from './pulls.js';
import { nightsRehearsal } from './rehearsal.js';
import type { User } from './user.js';

export interface LandRequest {
  names: string[];
  github?: GitHub;
  method?: Method;
  /** How long one PR's checks, or its turn in the merge queue, may take. */
  timeoutMs: number;
}

export interface Landed {
  branch?: string;
  where?: 'github' | 'checkout';
  landed: { number: number; slug: string; pr?: string }[];
  /** The checks' result on exactly what the branch now holds. */
  checks?: 'green' | 'unchecked';
  /** Why the rest did not land. */
  stopped?: { cause: string; repair?: string };
}

/** Merges finished tasks into the default branch in the rehearsed order, and stops at the first failure. */
export async function land(profile: Profile, request: LandRequest, user: User): Promise<Landed> {
  const records = await closedRecords(profile);
  const chosen = chooseTasks(records, request.names);
  const earlier = request.names.length > 0 ? [] : unmergedEarlier(records);
  if (earlier.length > 0) user.tell(`Earlier nights' work lands by name: nightshift land ${earlier.join(' ')}`);
  if (chosen.length === 0) return { landed: [] };
  const { landing, venue } = await prepare(profile, request, user, records, chosen);
  const { branch, queue } = landing;
  if (queue.length === 0) return { branch, landed: [] };
  await user.confirm(
    queue.map(lineOf),
    `Merge ${queue.length > 1 ? 'these, in this order,' : 'this'} into ${branch} ${venue.how}?`,
  );

  landing.rehearsed = await nightsRehearsal(landing);
  const result: Landed = { branch, where: queue[0]?.pull ? 'github' : 'checkout', landed: [] };
  try {
    for (const entry of [...queue]) {
      const tree = await venue.mergeNext(entry);
      const { number, slug, pr } = entry.task;
      result.landed.push({ number, slug, pr });
      user.tell(`Merged ${nameOf(entry)}.`);
      await settle(profile, entry, 'merged', `Landed on ${branch}`);
      queue.shift();
      landing.merged.push(entry.head, ...(await existingCommits(profile, [entry.task.head])));
      landing.rehearsed &&= { ...landing.rehearsed, tree, heads: landing.rehearsed.heads.slice(1) };
    }
    await venue.look();
    const exact = landing.rehearsed?.tree === (await treeOf(profile, landing.base));
    return { ...result, checks: exact ? landing.rehearsed?.result : 'unchecked' };
  } catch (error) {
    if (result.landed.length === 0) throw error;
    return {
      ...result,
      stopped: { cause: messageOf(error), repair: error instanceof Refusal ? error.repair : 'Run it again.' },
    };
  }
}

async function prepare(
  profile: Profile,
  request: LandRequest,
  user: User,
  records: NightRecord[],
  chosen: Held[],
): Promise<{ landing: Landing; venue: Venue }> {
  const github = chosen.some(({ task }) => task.pr) ? needed(request.github) : undefined;
  const pulls = github ? await listNightPulls(github) : [];
  const all = allHeld(records);
  const pullOf = new Map(all.map(({ task }) => [task, pulls.find(({ url }) => url === task.pr)]));
  for (const held of all) await noteEnded(profile, held, pullOf.get(held.task));
  const branch = chosen.at(-1)?.record.setup.base.branch ?? '';
  const queue = chosen
    .filter(({ task }) => !task.settled)
    .map((held) => ({ ...held, pull: pullOf.get(held.task), head: '' }));
  for (const held of chosen.filter(({ task }) => task.settled))
    user.tell(`The PR of ${nameOf(held)} is ${held.task.settled} already.`);

  const author = (await hasIdentity(profile)) ? undefined : OUR_IDENTITY;
  const identity = { author, sign: await wantsSigning(profile) };
  const landing: Landing = { profile, user, branch, base: '', queue, merged: [], identity };
  const venue = github ? await onGitHub(landing, github, pulls, request) : inCheckout(landing, request.method);
  await venue.look();
  // A PR that was merged into its parent's branch is not in the base yet.
  const inBase = all.filter(({ task }) => task.settled === 'merged' && (pullOf.get(task)?.base ?? branch) === branch);
  landing.merged = await existingCommits(
    profile,
    inBase.flatMap(({ task }) => [task.head, pullOf.get(task)?.head]),
  );
  for (const entry of queue) {
    if (await isAncestor(profile, entry.head, landing.base))
      await settle(profile, entry, 'merged', `It is in ${branch}`);
  }
  landing.queue = queue.filter(({ task }) => !task.settled);
  for (const reason of await leaveOutStacked(landing, records)) {
    if (request.names.length > 0) throw reason;
    user.tell(`Left out: ${reason.message} ${reason.repair}`);
  }
  return { landing, venue };
}

function needed(github: GitHub | undefined): GitHub {
  if (github) return github;
  throw new Refusal('These tasks have PRs, and GitHub cannot be used.', 'See why: nightshift doctor');
}

async function noteEnded(profile: Profile, held: Held, pull: NightPull | undefined): Promise<void> {
  if (pull && pull.state !== 'open' && ![pull.state, 'merged'].includes(held.task.settled ?? ''))
    await settle(profile, held, pull.state, `Its PR was ${pull.state}`);
}

const lineOf = ({ task }: Held): string =>
  [`${task.number}. ${task.title}`, task.evidence, task.reviewsPending && 'reviews pending', task.pr ?? task.branch]
    .filter(Boolean)
    .join(' · ');
