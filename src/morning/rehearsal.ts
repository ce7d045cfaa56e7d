import { localChecks } from '../domain/evidence.js';
import { Refusal } from '../domain/refusal.js';
import type { Trouble } from '../domain/rehearsal.js';
import { runBaseline } from '../gate/baseline.js';
import { throwIfEnded } from '../gate/ended.js';
import { rehearse } from '../gate/rehearse.js';
import { treeOf } from '../git/commit.js';
import { resolveCommit } from '../git/run.js';
import { bringServices } from '../jobs/services.js';
import { discoverProject } from '../project/discover.js';
import { failedOnBase, greenClaim, reservationsOf } from '../report/checks.js';
import { createRedactor } from '../secrets/redact.js';
import { nameOf } from './held.js';
import type { Entry, Landing, Venue } from './landing.js';
import { proposeChanges } from './proposal.js';
import { moveOffWithdrawn } from './withdrawn.js';

/** The night's own rehearsal, if it was green for exactly this queue. */
export async function nightsRehearsal({ profile, queue }: Landing): Promise<Landing['rehearsed']> {
  const record = queue[0]?.record;
  const { base, order, heads, result, runs } = record?.rehearsal ?? {};
  const same =
    order?.length === queue.length &&
    queue.every((each, at) => each.record === record && each.task.number === order[at]);
  if (!record || !same || !base || result !== 'green' || !(await resolveCommit(profile, base))) return undefined;
  // A record without the runs does not say whether an old failure is still there.
  if (!runs && failedOnBase(record).length > 0) return undefined;
  const reservations = reservationsOf(runs ?? [], record.setup.project);
  return {
    tree: await treeOf(profile, base),
    heads: order.map((number) => heads?.[number] ?? ''),
    result,
    reservations,
  };
}

/** Looks afresh. True if the queue is as agreed and as rehearsed; if not, sees to that, and it is time to look again. */
export async function isReady(landing: Landing, { look, how }: Pick<Venue, 'look' | 'how'>): Promise<boolean> {
  await look();
  await moveOffWithdrawn(landing);
  const [before, asked] = [landing.rehearsed, await proposeChanges(landing, how)];
  await ensureRehearsed(landing);
  return !asked && landing.rehearsed === before;
}

/** Rehearses the queue unless nothing has moved since the last time. Throws what stands in the way. */
async function ensureRehearsed(landing: Landing): Promise<void> {
  const { profile, user, base, branch, queue, rehearsed } = landing;
  const [tree, heads] = [await treeOf(profile, base), queue.map(({ head }) => head)];
  if (rehearsed?.tree === tree && rehearsed.heads.join() === heads.join()) return;
  user.tell(`Rehearsing on ${branch} at ${base.slice(0, 7)}…`);
  const id = `land.${base.slice(0, 12)}`;
  const found = await discoverProject(profile, base);
  // The planner may have found commands where discovery finds none.
  const nights = queue[0]?.record.setup.project ?? found;
  const wanted =
    localChecks(found).length > 0 ? { ...found, setup: found.setup.length > 0 ? found.setup : nights.setup } : nights;
  await bringServices(profile, 'up');
  const { project, ...baseline } = await runBaseline(profile, { id: `${id}.baseline`, project: wanted, commit: base });
  const redactor = createRedactor(profile);
  if (baseline.unusable)
    throw new Refusal(
      redactor.text(`${branch} cannot be checked. ${baseline.unusable.text}`),
      baseline.unusable.repair,
    );
  const tasks = heads.map((head, number) => ({ number, head }));
  const outcome = redactor.deep(
    await rehearse(profile, { id, project, baseline, base, tasks, squashed: landing.merged }),
  );
  // Checks that Ctrl-C stopped are no leave to merge.
  throwIfEnded(profile, id);
  if (outcome.result === 'trouble') throw refusalOf(landing, outcome.trouble);
  const reservations = reservationsOf(outcome.runs ?? [], project);
  const shown =
    outcome.result === 'green' ? `and ${greenClaim(reservations, branch)}.` : `unchecked. ${outcome.detail}`;
  user.tell(`${queue.length > 1 ? 'They merge' : 'It merges'} cleanly, ${shown}`);
  landing.rehearsed = { tree, heads, result: outcome.result, reservations };
}

function refusalOf({ queue, branch }: Landing, trouble: Trouble): Refusal {
  const at = (index: number) => queue[index] as Entry;
  const other = trouble.with === 'base' ? branch : nameOf(at(trouble.with));
  const how = trouble.kind === 'conflict' ? 'conflicts' : 'fails the checks together';
  const { task } = at(trouble.task);
  const before = queue.slice(0, trouble.task).map((entry) => entry.task.slug);
  return new Refusal(
    `In the rehearsal, ${nameOf(at(trouble.task))} ${how} with ${other}. ${trouble.detail}`,
    [
      `Repair it in its worktree: nightshift open ${task.slug}`,
      ...(before.length > 0 ? [`Or land those before it: nightshift land ${before.join(' ')}`] : []),
    ].join('\n'),
  );
}
