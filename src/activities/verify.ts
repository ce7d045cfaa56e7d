import { ApplicationFailure } from '@temporalio/activity';
import type { GateResult } from '../domain/evidence.js';
import { CHECKS_FAILED, type TaskStep } from '../domain/task.js';
import { verify as runGate } from '../gate/verify.js';
import type { Night } from '../night/night.js';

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

/** The Web UI would show a red gate as a step that succeeded. */
export function failIfRed(gate: GateResult): GateResult {
  if (gate.green) return gate;
  const message = gate.failure?.symptom;
  throw ApplicationFailure.create({
    type: CHECKS_FAILED,
    message,
    details: [gate],
    nonRetryable: true,
    category: 'BENIGN',
  });
}
