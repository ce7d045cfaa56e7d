import type { Answer } from '../../domain/answers.js';
import type { ReviewOrder } from '../../domain/briefing.js';
import { type TestEdits, weakenedLines } from '../../domain/evidence.js';
import type { Branch } from './branch.js';

/** Someone's word on one set of weakened tests. */
export interface TestVerdict {
  by: NonNullable<TestEdits['acceptedBy']>;
  accepted: boolean;
  objection?: string;
}

const RANKS = ['standIn', 'reviewer', 'user'];
const MAX_NAMED = 3;
const MAX_FILES = 100;

/** Knows who has accepted the existing tests that a task weakens. A yes holds for the edits that were shown, and no others. */
export class TestJudgement {
  /** The implementer's latest reason. */
  reason: string | undefined;
  /** The implementer has had its one chance to put the tests back. */
  handedBack = false;
  readonly #branch: Branch;
  /** By the digest of the weakened tests. */
  readonly #verdicts = new Map<string, TestVerdict>();

  constructor(branch: Branch) {
    this.#branch = branch;
  }

  /** Takes in what an earlier run of the task left in the record. */
  recall({ digest, reason, acceptedBy }: Pick<TestEdits, 'digest' | 'reason' | 'acceptedBy'>): void {
    this.reason = reason;
    if (digest && acceptedBy) this.#verdicts.set(digest, { by: acceptedBy, accepted: true });
  }

  /** The tests that the branch's head weakens, in brief. Empty until that head has passed the gate. */
  get weakened(): string[] {
    return weakenedLines(this.#branch.passedGate()?.weakened ?? [], MAX_NAMED);
  }

  /** Whether a review of this candidate is likely to have weakened tests to judge. */
  mayConcern({ editedTests }: { editedTests: string[] }): boolean {
    return editedTests.length > 0 || this.#verdicts.size > 0;
  }

  verdictOn(tree?: string): TestVerdict | undefined {
    const digest = this.#digestOf(tree);
    return digest === undefined ? undefined : this.#verdicts.get(digest);
  }

  /** What a reviewer of this tree is told. */
  briefingOn({ tree, editedTests }: { tree: string; editedTests: string[] }): Briefing {
    const gate = this.#branch.passedGate(tree);
    const settled = this.verdictOn(tree)?.by === 'user';
    return {
      editedTests: [...new Set([...editedTests, ...(gate?.weakenedBy?.files ?? [])])],
      weakenedTests: gate?.weakenedBy && !settled ? weakenedLines(gate.weakened) : undefined,
      testEditsReason: this.reason,
      testEditsSettled: settled || undefined,
    };
  }

  /** For the answer of a reviewer that was told of this tree's weakened tests. */
  hear(tree: string, by: 'reviewer' | 'standIn', answer: Answer<'review'>): void {
    const digest = this.#digestOf(tree);
    const earlier = this.verdictOn(tree);
    if (digest === undefined || (earlier && RANKS.indexOf(earlier.by) > RANKS.indexOf(by))) return;
    this.#verdicts.set(digest, {
      by,
      accepted: answer.testEditsAccepted === true,
      objection: answer.testEditsObjection,
    });
  }

  /** For the record: null where no test is edited, and nothing where the gate has not told. */
  summary(): TestEdits | null | undefined {
    const gate = this.#branch.passedGate();
    if (!gate) return undefined;
    const files = this.briefingOn(this.#branch.tip).editedTests.slice(0, MAX_FILES);
    if (files.length + gate.weakened.length === 0) return null;
    const verdict = this.verdictOn();
    const acceptedBy = verdict?.accepted ? verdict.by : undefined;
    return { files, weakened: gate.weakened, digest: gate.weakenedBy?.digest, reason: this.reason, acceptedBy };
  }

  #digestOf(tree: string | undefined): string | undefined {
    return this.#branch.passedGate(tree)?.weakenedBy?.digest;
  }
}

type Briefing = Pick<ReviewOrder, 'editedTests' | 'weakenedTests' | 'testEditsReason' | 'testEditsSettled'>;

/** For a sentence. */
export const listOf = (lines: string[]): string =>
  `${lines.slice(0, 10).join('; ')}${lines.length > 10 ? `; and ${lines.length - 10} more` : ''}`;
