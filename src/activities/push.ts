import type { NightEvent } from '../domain/events.js';
import { isKeptLocal } from '../domain/night-flags.js';
import { Refusal } from '../domain/refusal.js';
import { branchOf, type TaskStep } from '../domain/task.js';
import { existingCommits } from '../git/history.js';
import { fetchBranch, pushBranch } from '../git/remote.js';
import { isAncestor } from '../git/run.js';
import { nameWithdrawn, replaceCommand } from '../git/withdrawn.js';
import type { Night } from '../night/night.js';
import { foundationsOf, withdrawnIn } from '../night/withdrawn.js';

/** Why a branch is not pushed. */
interface Obstacle {
  /** It leads up to `command`, which is the task's retry unless one is given. */
  text: string;
  command?: string;
  /** Origin has the branch as it was before it was moved. */
  superseded?: boolean;
}

/** Pushes the task's branch, where the night pushes at all. False when it may not, which `quietly` keeps to itself. */
export async function push(
  night: Night,
  { id, number: task }: TaskStep,
  { head, quietly }: { head: string; quietly?: boolean },
): Promise<boolean> {
  const { store } = night;
  const { slug, pushed: before, pushedHead, movedFrom } = night.task(task);
  const pushes = night.pushes(task);
  const originIsBehind = before && pushedHead !== head && !isKeptLocal(store.record, night.task(task));
  if (!pushes && !movedFrom && !originIsBehind) return true;
  const branch = branchOf(slug);
  const unpushed = movedFrom ? movedHereAlone(night, branch) : changedHereAlone(branch);
  const obstacle = pushes ? await tryToPush(night, task, branch, head) : unpushed;
  const events: NightEvent[] = [];
  if (!obstacle) {
    events.push({ type: 'task', task, set: { pushed: true, pushedHead: head, movedFrom: null } });
    events.push({ type: 'resolved', task, topic: 'push' });
    if (!before) events.push({ type: 'note', task, text: `Pushed ${branch}` });
  }
  if (obstacle?.superseded) events.push({ type: 'task', task, set: { pushed: false } });
  if (obstacle && !quietly)
    events.push({
      type: 'needsYou',
      task,
      topic: 'push',
      text: `${obstacle.text} \`${obstacle.command ?? `nightshift retry ${night.task(task).slug}`}\``,
    });
  await store.add(id, ...events);
  return !obstacle;
}

const changedHereAlone = (branch: string): Obstacle => ({
  text: `${branch} has new commits, but this night pushes nothing, so origin lacks them. Once it has ended and origin can be pushed to, run:`,
});

const movedHereAlone = ({ opening }: Night, branch: string): Obstacle => ({
  text: `${branch} was moved off commits that were taken off ${opening.origin.base.branch}, but this night pushes nothing. Origin's branch still holds them, so do not merge it. Once origin can be pushed to, run:`,
  superseded: true,
});

async function tryToPush(night: Night, number: number, branch: string, head: string): Promise<Obstacle | undefined> {
  const failed = (reason: string): Obstacle => ({
    text: `The push of ${branch} failed: ${reason}. Its worktree is kept. Once that is put right, run:`,
  });
  try {
    const obstacle = (await inBase(night, number, branch, head)) ?? (await onOrigin(night, number, branch, head));
    if (obstacle) return obstacle;
  } catch (error) {
    // An outage is waited out.
    if (!(error instanceof Refusal)) throw error;
    return failed(error.message);
  }
  const unpushed = night.task(number).dependsOn.find((parent) => !night.task(parent).pushed);
  if (unpushed) return failed(`it builds on task ${unpushed}, which is not pushed`);
  const result = await pushBranch(night.profile, head, branch);
  return result.pushed ? undefined : failed(result.reason);
}

/** A push sends the base's commits too, so origin is asked at the last moment whether it still has them. */
async function inBase(night: Night, number: number, branch: string, head: string): Promise<Obstacle | undefined> {
  const base = night.opening.origin.base.branch;
  if (!(await fetchBranch(night.profile, base)))
    throw new Refusal(`origin no longer has ${base}, whose commits it would get again`);
  const held = await withdrawnIn(night, number, head);
  if (held.length === 0) return undefined;
  const cause = `${branch} holds ${nameWithdrawn(held, base)}, so it is not pushed${night.task(number).pushed ? ' again' : ''}.`;
  for (const foundation of await foundationsOf(night, number)) {
    if ((await withdrawnIn(night, number, foundation)).length > 0)
      return {
        text: `${cause} So does the earlier branch that it builds on. To move both, run:`,
        command: 'nightshift start',
      };
  }
  return { text: `${cause} To move its own commits onto ${base} as it is now, run:` };
}

async function onOrigin(night: Night, number: number, branch: string, head: string): Promise<Obstacle | undefined> {
  const { profile, opening } = night;
  const { pushed, pushedHead, movedFrom } = night.task(number);
  const tip = pushed || pushedHead || movedFrom ? await fetchBranch(profile, branch) : undefined;
  if (!tip || (await isAncestor(profile, head, tip))) return undefined;
  const [last, old] = await Promise.all([pushedHead, movedFrom].map((id) => existingCommits(profile, [id])));
  const held = await withdrawnIn(night, number, tip);
  const holds = `${branch} on origin holds ${nameWithdrawn(held, opening.origin.base.branch)}, so do not merge it.`;
  if (held.length > 0 && old?.[0] && (await isAncestor(profile, tip, old[0]))) {
    // Only the night's own worker has a log.
    const command = opening.record.log ? replaceCommand(branch, tip) : await handOver(night, branch, head, tip);
    const text = `${holds} Its own commits were moved off that, but a night never force-pushes. To replace it, run \`${command}\`, and then:`;
    return { text, superseded: true };
  }
  const rewritten = last?.[0] && !(await isAncestor(profile, last[0], tip));
  if (!rewritten && (await isAncestor(profile, tip, head))) return undefined;
  const changed = `Someone has ${rewritten ? 'rewritten' : 'pushed to'} ${branch} on origin meanwhile, so it was not pushed. Its worktree is kept. To bring the two together, run:`;
  return held.length > 0 ? { text: `${holds} ${changed}`, superseded: true } : { text: changed };
}

/** A guest's commits reach the user and the other workers only through origin, so they go there under another name. */
async function handOver({ profile }: Night, branch: string, head: string, tip: string): Promise<string> {
  const aside = `${branch}-moved-${tip.slice(0, 7)}`;
  const result = await pushBranch(profile, head, aside);
  if (!result.pushed) throw new Refusal(result.reason);
  return `git fetch origin ${aside} && git push --atomic --force-with-lease=${branch}:${tip} origin ${head}:refs/heads/${branch} :${aside}`;
}
