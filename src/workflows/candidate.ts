import type { Candidate } from '../activities/index.js';
import type { GateResult } from '../domain/evidence.js';
import { step } from './steps.js';
import type { Work } from './work.js';

/** Snapshots the worktree as a commit that is not on the branch yet, and applies the boundary rules to it. */
export async function snapshot(
  work: Work,
  message: string | undefined,
  state: 'complete' | 'unit' | 'unfinished',
): Promise<Candidate> {
  const parents = work.merging ? [work.head, work.merging.commit] : [work.head];
  const candidate = await step('Candidate and boundary').snapshot(work.next('candidate'), {
    parents,
    base: work.judgedBase,
    message,
    state,
    afterAgent: work.draft === 'unknown',
  });
  work.draft = { tree: candidate.tree };
  if (candidate.violations.some(({ kind }) => kind === 'protected')) work.crossed = { patch: candidate.patch };
  return candidate;
}

/** Moves the branch to a candidate that passed the boundary. To go back to an earlier one, `restore` its files. */
export async function advance(work: Work, candidate: Candidate, restore = false): Promise<void> {
  work.decide(...candidate.decisions);
  // A decision is on record before the work that rests on it is on the branch.
  if (work.decisions.length + candidate.decisions.length > 0) await work.journal.written();
  await step('Advance the branch').advance(work.next('advance'), {
    commit: candidate.commit,
    base: work.judgedBase,
    discard: restore ? work.draft : undefined,
  });
  if (candidate.commit !== work.head) {
    work.units.push(candidate.subject);
    work.note(`Committed ${candidate.commit.slice(0, 7)} ${candidate.subject}`);
  }
  const { commit: head, tree, editedTests, size } = candidate;
  Object.assign(work, { head, tree, editedTests, base: work.judgedBase, merging: undefined, draft: undefined });
  work.set({ head, baseCommit: work.base, size });
}

/** `beside` is a review that runs meanwhile, which the task's status shows until it is over. */
export async function runGate(
  work: Work,
  { commit, tree }: { commit: string; tree: string },
  beside?: Promise<unknown>,
): Promise<GateResult> {
  if (work.gate?.tree === tree && work.gate.green) {
    work.gate = { ...work.gate, receipt: { ...work.gate.receipt, commit } };
    return work.gate;
  }
  const label = 'Checks and proof';
  const verifying = step(label).verify(work.next('gate'), { base: work.judgedBase, commit });
  const leftAlone = await Promise.race([verifying.then(() => false), Promise.allSettled([beside]).then(() => true)]);
  if (leftAlone) work.set({ step: label });
  const gate = await verifying;
  work.line.throwIfHalted();
  work.gate = { ...gate, tree };
  work.note(gate.green ? greenNote(gate) : `Checks failed: ${gate.failure?.symptom}`);
  return gate;
}

function greenNote({ receipt: { runs, evidence, reason } }: GateResult): string {
  const checks = runs.filter(({ role }) => role === 'check');
  const passed = checks.length > 0 && checks.every(({ result }) => result === 'green' || result === 'flaky');
  return passed ? `Checks passed: ${evidence}` : `No check failed anew: ${evidence}. ${reason}`;
}

/** Waits for both, also when one fails, so that no step runs on behind a task's ending. */
export async function together<A, B>(a: Promise<A> | A, b: Promise<B> | B): Promise<[A, B]> {
  await Promise.allSettled([a, b]);
  return [await a, await b];
}
