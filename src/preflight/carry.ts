import { limitFunction } from 'p-limit';
import { ciErrand, commentsErrand, type Errand, wasTried } from '../domain/errand.js';
import type { Item } from '../domain/item.js';
import { readPullMarker } from '../domain/markers.js';
import type { NightRecord, TaskRecord } from '../domain/record.js';
import { newTask } from '../domain/roster.js';
import { type Carried, carry, type Published } from '../domain/takeover.js';
import { mergeBase, mergeTrees } from '../git/merge.js';
import { git, isAncestor, resolveCommit } from '../git/run.js';
import { readCi } from '../github/ci.js';
import type { GitHub } from '../github/connect.js';
import type { NightPull } from '../github/pulls.js';
import { listOpenThreads } from '../github/threads.js';
import type { Profile } from '../home/profile.js';

interface Known {
  base: { branch: string; commit: string };
  github?: GitHub;
  records: NightRecord[];
  pulls: NightPull[];
  items: Item[];
}

/** Logs and comments pass through Temporal, which bounds a payload. PRs past this wait for the next night. */
const MOST_ERRAND_BYTES = 600_000;

/** The published tasks that tonight takes up first: for owed reviews, comments, failed CI or a moved default branch. */
export async function carryOver(profile: Profile, known: Known): Promise<Carried[]> {
  const pulls = new Map(known.pulls.map((pull) => [pull.url, pull]));
  const candidates = [...published(known)].filter(
    ({ task }) => task.status === 'done' && !task.settled && (pulls.get(task.pr ?? '')?.state ?? 'open') === 'open',
  );
  const look = (each: Published): Promise<Published | undefined> => {
    const pull = pulls.get(each.task.pr ?? '');
    return pull && known.github
      ? withPull(profile, known, known.github, each, pull)
      : withoutPull(profile, known, each);
  };
  const looked = await Promise.all(candidates.map(limitFunction(look, { concurrency: 4 })));
  let room = MOST_ERRAND_BYTES;
  const fitting = ({ task }: Published): boolean => {
    room -= Buffer.byteLength(JSON.stringify(task.errands?.filter(({ failed }) => !failed) ?? ''));
    return room > 0 || !task.errands;
  };
  return carry(looked.flatMap((each) => each ?? []).filter(fitting), known.items);
}

/** Each task's last record, parents first; then the user's PRs that this clone has no record of. */
function published({ records, pulls, items, github }: Known): Iterable<Published> {
  const latest = new Map<string, Published>();
  for (const record of records) {
    for (const task of record.tasks.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0))) {
      const parents = record.tasks.filter(({ number }) => task.dependsOn.includes(number));
      latest.set(task.key, {
        task,
        below: [...parents.map(({ branch }) => branch), task.base].flatMap((branch) => branch ?? []),
        decisions: record.decisions.filter((decision) => decision.task === task.number),
      });
    }
  }
  for (const { url, author, branch, base, head, title, body, state } of pulls.toReversed()) {
    const { keys: [key = '', ...covers] = [], textHash = '', status } = readPullMarker(body) ?? {};
    if (state !== 'open' || status !== 'done' || author !== github?.repo.login || latest.has(key)) continue;
    const { source = url, issue } = items.find((item) => item.key === key) ?? {};
    const slug = branch.replace('nightshift/', '');
    const task = newTask({ number: 0, key, covers, slug, title, source, issue, textHash, branch, base, head, pr: url });
    if (/^[a-z0-9-]+$/.test(slug))
      latest.set(key, { task: { ...task, status, pushed: true }, below: [base], decisions: [] });
  }
  return latest.values();
}

async function withoutPull(profile: Profile, { base }: Known, each: Published): Promise<Published | undefined> {
  const { reviewsPending, errands, branch, head = '' } = each.task;
  const stacked = each.below.some((name) => name !== base.branch);
  if (!reviewsPending && !errands && !stacked) return undefined;
  const exists = await resolveCommit(profile, `refs/heads/${branch}`);
  return exists && !(await isAncestor(profile, head, base.commit)) ? each : undefined;
}

async function withPull(
  profile: Profile,
  { base, pulls }: Known,
  github: GitHub,
  each: Published,
  pull: NightPull,
): Promise<Published | undefined> {
  // The user may have pushed to it.
  const head = await resolveCommit(profile, pull.head);
  if (!head) return undefined;
  const own = new Set((await git(profile, ['rev-list', head, `^${base.commit}`])).split('\n'));
  const squashed = pulls.filter((other) => other.state === 'merged' && own.has(other.head)).map((other) => other.head);
  const parent = pulls.find(({ branch }) => branch === pull.base);
  const onDefault = pull.base === base.branch || parent?.state === 'merged';
  const [ci, threads, conflicts] = await Promise.all([
    readCi(github, head).catch(() => undefined),
    listOpenThreads(github, pull.number).catch(() => []),
    onDefault && mergeTrees(profile, head, base.commit).then(({ conflicts }) => conflicts.length > 0),
  ]);

  const unstack = onDefault && (squashed.length > 0 || parent !== undefined);
  const why = unstack ? 'its merged parent' : `its conflict with ${base.branch}`;
  const found: Errand[] = [
    ...(unstack || conflicts ? [{ why, merge: base.commit }] : []),
    ...(ci?.state === 'red' ? [ciErrand(ci.failed)] : []),
    ...(threads.length > 0 ? [commentsErrand(threads)] : []),
  ].filter((errand) => !wasTried(errand, head === each.task.head ? each.task.errands : []));
  // What the user asked for in words cannot be found again.
  const asked = (each.task.errands ?? []).filter(({ order, failed }) => failed || (order && !order.reason));
  const errands = [...asked, ...found];

  const from = squashed[0] ?? (onDefault ? base.commit : (parent?.head ?? base.commit));
  const unmoved = head === each.task.head && each.task.baseCommit;
  const task: TaskRecord = {
    ...each.task,
    head,
    ci: ci?.state,
    base: onDefault ? base.branch : pull.base,
    baseCommit: unmoved || (await mergeBase(profile, head, from).catch(() => mergeBase(profile, head, base.commit))),
    errands: errands.length > 0 ? errands : undefined,
  };
  return { ...each, task, squashed };
}
