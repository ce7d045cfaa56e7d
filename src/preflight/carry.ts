import { limitFunction } from 'p-limit';
import { acceptanceOf, REFUSED_WORK_TOPIC } from '../domain/accept.js';
import { ciFollowUp, commentsFollowUp, type FollowUp, MOVE_FOLLOW_UP, wasTried } from '../domain/follow-up.js';
import type { Item } from '../domain/item.js';
import { readPullMarker } from '../domain/markers.js';
import { hadNoPush } from '../domain/night-flags.js';
import type { NightRecord, TaskRecord } from '../domain/record.js';
import { newTask } from '../domain/roster.js';
import { type Carried, carry, type Published } from '../domain/takeover.js';
import { type Verdict, warn } from '../domain/verdict.js';
import type { Forge, Pull } from '../forge/forge.js';
import { commitsBeyond, existingCommits, ownBase } from '../git/history.js';
import { mergeBases, mergeTrees } from '../git/merge.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { startOfNightsWork } from '../git/withdrawn.js';
import type { Profile } from '../home/profile.js';
import { readFeedback } from './feedback.js';
import { type FindWithdrawn, probeOriginsBranches, withdrawnFinder } from './withdrawn.js';

interface Known {
  base: { branch: string; commit: string };
  forge?: Forge;
  records: NightRecord[];
  pulls: Pull[];
  items: Item[];
}

/** Logs and comments pass through Temporal, which bounds a payload. PRs past this wait for the next night. */
const MAX_FOLLOW_UP_BYTES = 600_000;

export interface CarryOver {
  carried: Carried[];
  verdicts: Verdict[];
  /** The verdicts on what could not be read, and so may be waiting for the night. */
  unread: Verdict[];
}

/** What is known of the earlier tasks, and what the look at them has to tell. */
interface Survey extends Known, Omit<CarryOver, 'carried'> {
  profile: Profile;
  findWithdrawn: FindWithdrawn;
}

/** The published tasks that tonight takes up first: for owed reviews, comments, failed CI, or a moved or rewritten base. */
export async function carryOver(profile: Profile, known: Known): Promise<CarryOver> {
  const { base, forge, records } = known;
  const pulls = new Map(known.pulls.map((pull) => [pull.url, pull]));
  const all = await published(profile, known);
  const candidates = all.filter(
    ({ task }) =>
      task.status === 'done' &&
      !task.settled &&
      !task.holdsUndone &&
      (pulls.get(task.pr ?? '')?.state ?? 'open') === 'open',
  );
  const findWithdrawn = await withdrawnFinder(profile, base, records, candidates);
  const survey: Survey = { ...known, profile, findWithdrawn, verdicts: [], unread: [] };
  const look = (each: Published): Promise<Published | undefined> => {
    const pull = pulls.get(each.task.pr ?? '');
    return pull && forge ? withPull(survey, forge, each, pull) : withoutPull(survey, each);
  };
  const looked = await Promise.all(candidates.map(limitFunction(look, { concurrency: 4 })));
  let room = MAX_FOLLOW_UP_BYTES;
  const fitting = ({ task }: Published): boolean => {
    room -= Buffer.byteLength(JSON.stringify(task.followUps?.filter(({ failed }) => !failed) ?? ''));
    if (room > 0 || !task.followUps) return true;
    survey.verdicts.push(warn(`${task.pr ?? task.branch} waits for the next night, since earlier PRs fill this one.`));
    return false;
  };
  const carried = carry(looked.flatMap((each) => each ?? []).filter(fitting), known.items);
  const others = await probeOriginsBranches(
    profile,
    base,
    findWithdrawn,
    new Set(carried.map(({ task }) => task.branch)),
  );
  return { carried, verdicts: [...survey.unread, ...survey.verdicts, ...others], unread: survey.unread };
}

/** Each task's last record, parents first; then the user's PRs that this clone has no record of. */
async function published(profile: Profile, known: Known): Promise<Published[]> {
  const { records, pulls, items, forge } = known;
  const latest = new Map<string, Published>();
  for (const record of records) {
    for (const task of record.tasks.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0))) {
      const parents = record.tasks.filter(({ number }) => task.dependsOn.includes(number));
      latest.set(task.key, {
        task: { ...task, keptLocal: hadNoPush(record, task) },
        below: [...parents.map(({ branch }) => branch), task.base].flatMap((branch) => branch ?? []),
        decisions: record.decisions.filter((decision) => decision.task === task.number),
        unanswered: record.needsYou.flatMap(({ id, task: about, topic, text }) =>
          about === task.number && id.startsWith('N') && topic !== REFUSED_WORK_TOPIC && acceptanceOf(record, id)
            ? { topic, text }
            : [],
        ),
      });
    }
  }
  for (const { url, author, branch, base, head, title: subject, body, state } of pulls.toReversed()) {
    const { keys: [key = '', ...covers] = [], textHash = '', status } = readPullMarker(body) ?? {};
    if (state !== 'open' || status !== 'done' || author !== forge?.repo.login || latest.has(key)) continue;
    const { source = url, title = subject, issue } = items.find((item) => item.key === key) ?? {};
    const slug = branch.replace('nightshift/', '');
    const task = newTask({ number: 0, key, covers, slug, title, source, issue, textHash, branch, base, head, pr: url });
    if (!/^[a-z0-9-]+$/.test(slug)) continue;
    const onDefault = base === known.base.branch && (await resolveCommit(profile, head));
    const commit = onDefault && (await startOfNightsWork(profile, head, known.base.commit));
    const startedFrom = commit ? { branch: base, commit } : undefined;
    latest.set(key, {
      task: { ...task, status, pushed: true, keptLocal: false },
      below: [base],
      decisions: [],
      startedFrom,
    });
  }
  return [...latest.values()];
}

async function withoutPull(survey: Survey, each: Published): Promise<Published | undefined> {
  const { profile, base } = survey;
  const { branch = '', head = '' } = each.task;
  const moves = await moveFollowUps(survey, each.task);
  const followUps = [...(each.task.followUps ?? []), ...moves];
  const stacked = each.below.some((name) => name !== base.branch);
  if (!each.task.reviewsPending && followUps.length === 0 && !stacked) return undefined;
  const exists = (await resolveCommit(profile, `refs/heads/${branch}`)) && (await resolveCommit(profile, head));
  if (!exists || (await isAncestor(profile, head, base.commit))) return undefined;
  return { ...each, task: { ...each.task, followUps: followUps.length > 0 ? followUps : undefined } };
}

/** Also for a branch that was moved already, until origin has it that way. */
async function moveFollowUps({ profile, findWithdrawn }: Survey, task: TaskRecord): Promise<FollowUp[]> {
  const { branch = '', head = '', movedFrom, pushed, followUps = [] } = task;
  if (followUps.some(({ why, failed }) => why === MOVE_FOLLOW_UP.why && !failed)) return [];
  if (movedFrom && !pushed) return [MOVE_FOLLOW_UP];
  const held = (await resolveCommit(profile, head)) ? await findWithdrawn(branch, head) : [];
  return held.length > 0 ? [MOVE_FOLLOW_UP] : [];
}

async function withPull(survey: Survey, forge: Forge, each: Published, pull: Pull): Promise<Published | undefined> {
  const { profile, base, pulls } = survey;
  const { pushedHead = each.task.head, movedFrom } = each.task;
  if (!(await resolveCommit(profile, pull.head))) {
    const text = `${pull.url} is not looked at, since its last commit was not fetched.`;
    survey.unread.push(warn(text, 'Check that this works without a prompt: git fetch origin'));
    return undefined;
  }
  // The user may have pushed to it. Work that origin never got is brought together with theirs as the task opens.
  const [unpushed] = movedFrom || pushedHead !== each.task.head ? await existingCommits(profile, [each.task.head]) : [];
  const head = unpushed && !(await isAncestor(profile, unpushed, pull.head)) ? unpushed : pull.head;
  const own = new Set(await commitsBeyond(profile, head, [base.commit]));
  const squashed = pulls.filter((other) => other.state === 'merged' && own.has(other.head)).map((other) => other.head);
  const parent = pulls.find(({ branch }) => branch === pull.base);
  const onDefault = pull.base === base.branch || parent?.state === 'merged';
  const [from = base.commit] = await existingCommits(profile, [each.task.baseCommit]);
  const [{ ci, threads, passedOver, unread }, moves, withdrawn, forks] = await Promise.all([
    readFeedback(profile, forge, pull, { base: from, into: base.branch }),
    moveFollowUps(survey, { ...each.task, head }),
    survey.findWithdrawn(pull.branch, head),
    mergeBases(profile, head, base.commit),
  ]);
  survey.verdicts.push(...passedOver);
  survey.unread.push(...unread);

  const conflicts =
    onDefault && forks.length > 0 && (await mergeTrees(profile, head, base.commit)).conflicts.length > 0;
  const unstack = onDefault && (squashed.length > 0 || parent !== undefined);
  const why = unstack ? 'its merged parent' : `its conflict with ${base.branch}`;
  const found: FollowUp[] = [
    ...((unstack || conflicts) && withdrawn.length === 0 ? [{ why, merge: base.commit }] : []),
    // What CI said of the old history says nothing of the moved branch.
    ...(ci?.state === 'red' && moves.length === 0 ? [ciFollowUp(ci.failed)] : []),
    ...(threads.length > 0 ? [commentsFollowUp(threads)] : []),
  ].filter((followUp) => !wasTried(followUp, head === each.task.head ? each.task.followUps : []));
  // What the user asked for in words cannot be found again.
  const kept = ({ why, order, failed }: FollowUp): boolean =>
    Boolean(failed || (order && !order.reason) || why === MOVE_FOLLOW_UP.why);
  const followUps = [...(each.task.followUps ?? []).filter(kept), ...moves, ...found];

  const { baseCommit } = each.task;
  const below = [baseCommit, ...squashed, onDefault ? undefined : parent?.head, withdrawn[0], base.commit];
  const task: TaskRecord = {
    ...each.task,
    head,
    pushedHead,
    ci: head === pull.head ? (ci?.state ?? 'unknown') : undefined,
    base: onDefault ? base.branch : pull.base,
    baseCommit: (head === each.task.head && baseCommit) || (await ownBase(profile, head, below)),
    followUps: followUps.length > 0 ? followUps : undefined,
  };
  return { ...each, task, squashed };
}
