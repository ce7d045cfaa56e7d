import type { GateResult } from '../domain/evidence.js';
import { verify as runGate } from '../gate/verify.js';
import type { Night } from './night.js';
import type { TaskStep } from './worktree.js';

/** The checks, the done-check and the proof, on a clean checkout of exactly this commit. */
export async function verify(
  night: Night,
  { id, number }: TaskStep,
  { base, commit }: { base: string; commit: string },
): Promise<GateResult> {
  const [{ project }, { command }] = await Promise.all([night.planned(), night.assignment(number)]);
  const { baseline } = night.store.record.setup;
  if (!baseline) throw new Error('The baseline has not run.');
  return runGate(night.profile, { id, project, baseline, base, commit, command, prove: true });
}
