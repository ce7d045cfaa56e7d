import type { TaskRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { existingCommits } from '../git/history.js';
import { moveCommits } from '../git/move.js';
import { isAncestor } from '../git/run.js';
import type { Night } from '../night/night.js';
import { withdrawnIn } from '../night/withdrawn.js';

interface Heads {
  branch: string;
  /** Where the night left the branch, and the base that it had there. */
  ours?: string;
  base?: string;
  origins?: string;
  local?: string;
}

/**
 * The head that has both the night's work and what others have done to origin's branch. What they took off that branch
 * stays off: only commits that the night never pushed are put on top of theirs.
 */
export async function reconcile(
  night: Night,
  { number, pushedHead, movedFrom }: TaskRecord,
  { branch, ours, base, origins, local }: Heads,
): Promise<{ head?: string; movedFrom?: string }> {
  const { profile, opening } = night;
  if (!ours || !origins) return { head: ours ?? origins };
  // A clone that agrees with origin shows that the user has brought the two together.
  if (origins === local || (await isAncestor(profile, ours, origins))) return { head: origins };

  const held = movedFrom ? await withdrawnIn(night, number, origins) : [];
  const move = async (head: string, onto: string, known: (string | undefined)[]): Promise<string> => {
    const leave = await existingCommits(profile, [...known, opening.origin.base.commit]);
    const moved = await moveCommits(profile, opening.origin, { head, onto, leave, withdrawn: held.slice(0, 1) });
    if ('head' in moved) return moved.head;
    throw new Refusal(
      `${branch} has changed both here and on origin, and the two conflict in ${moved.conflicts.slice(0, 10).join(', ')}.`,
      'Make the local branch and the one on origin the same, with the changes that you want of each.',
    );
  };

  if (held.length > 0 && (await withdrawnIn(night, number, ours)).length === 0)
    return { head: await move(origins, ours, [movedFrom, ...held]), movedFrom: origins };

  const [pushed] = await existingCommits(profile, [pushedHead]);
  const rewritten = pushed && !(await isAncestor(profile, pushed, origins));
  if (!rewritten && (await isAncestor(profile, origins, ours))) return { head: ours };
  return { head: await move(ours, origins, [pushed, base]) };
}
