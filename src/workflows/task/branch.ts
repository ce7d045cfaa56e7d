import { ActivityFailure, ApplicationFailure } from '@temporalio/workflow';
import type { Candidate, Opened } from '../../activities/index.js';
import type { GateResult, KeptChange } from '../../domain/evidence.js';
import { leaveToLift } from '../../domain/leave.js';
import type { Stress } from '../../domain/stress.js';
import { CHECKS_FAILED, type Progress, type TaskInput } from '../../domain/task.js';
import type { TaskLog } from './log.js';
import type { Steps } from './steps.js';
import { StressTest } from './stress.js';

/** The branch's last commit, and what lies between that and its base. */
interface Tip {
  head: string;
  tree: string;
  base: string;
  /** The subjects of its commits. */
  units: string[];
  editedTests: string[];
}

/** The gate's result, and the tree that it is for. */
export type Gate = GateResult & { tree: string };

/** A boundary change that the agent tried, and the leave that would allow it. */
interface Crossing {
  patch?: string;
  leave?: string[];
  /** For as long as it could join the branch as it is. */
  keptChange?: KeptChange;
}

/** A task's branch and worktree. Each change of them is a step, and reaches the record from here. */
export class Branch {
  readonly stress: StressTest;
  readonly #input: TaskInput;
  readonly #log: TaskLog;
  readonly #steps: Steps;
  #tip: Tip = { head: '', tree: '', base: '', units: [], editedTests: [] };
  #openedAt = { head: '', base: '', built: false, checked: false, onBase: false };
  #lastReviewed = '';
  #parents: string[] = [];
  /** What the implementer has left in the worktree beyond the tip: a candidate's tree, or `unknown` once it runs again. */
  #draft: { tree: string } | 'unknown' | undefined;
  /** A merge whose conflicts are being resolved, and the base that it brings. */
  #merging: { commit: string; base: string } | undefined;
  #gate: Gate | undefined;
  #crossed: Crossing | undefined;
  #provisional: string | undefined;

  constructor(input: TaskInput, log: TaskLog, steps: Steps) {
    this.#input = input;
    this.#log = log;
    this.#steps = steps;
    this.stress = new StressTest(log, steps);
  }

  get tip(): Readonly<Tip> {
    return this.#tip;
  }

  /** Empty until the worktree is open. */
  get head(): string {
    return this.#tip.head;
  }

  get base(): string {
    return this.#tip.base;
  }

  /** What the task's own changes are judged against. */
  get judgedBase(): string {
    return this.#merging?.base ?? this.base;
  }

  get isEmpty(): boolean {
    return this.head === this.base;
  }

  get isMerging(): boolean {
    return this.#merging !== undefined;
  }

  /** It stands where the task started ahead, and may get no commit there. */
  get isProvisional(): boolean {
    return this.#provisional !== undefined;
  }

  /** Whether it has other commits than when the task's last run ended. */
  get hasMoved(): boolean {
    return this.head !== this.#input.progress?.head;
  }

  /** As this run found it. It is `built` if its head was the last unit already. */
  get openedAt(): Readonly<{ head: string; base: string; built: boolean; onBase: boolean }> {
    return this.#openedAt;
  }

  /** A follow-up that changed nothing keeps the receipt that it was published with, unless it has tests to judge. */
  get hasPublishedReceipt(): boolean {
    const { head, checked } = this.#openedAt;
    return this.#input.progress?.done === true && checked && head === this.head && this.#tip.editedTests.length === 0;
  }

  get lastReviewed(): string {
    return this.#lastReviewed;
  }

  get isReviewed(): boolean {
    return this.#lastReviewed === this.head;
  }

  /** The parents' heads that it holds. */
  get parents(): string[] {
    return this.#parents;
  }

  get gate(): Gate | undefined {
    return this.#gate;
  }

  /** The gate's result, if this is the tree that last passed it. */
  passedGate(tree = this.#tip.tree): Gate | undefined {
    return this.#gate?.tree === tree && this.#gate.green ? this.#gate : undefined;
  }

  /** The boundary change that the agent tried, if it did. */
  get crossed(): Crossing | undefined {
    return this.#crossed;
  }

  markReviewed(): void {
    this.#lastReviewed = this.head;
  }

  /** For before the implementer runs. */
  markDirty(): void {
    this.#draft = 'unknown';
  }

  holdParents(heads: string[]): void {
    this.#parents = heads;
  }

  async open(): Promise<Opened> {
    const { parents, progress: resume, stranded, ahead } = this.#input;
    const opened = await this.#steps.run('openWork', { parents, resume, stranded, ahead });
    this.#provisional = opened.provisional;
    const { head, tree, base, units, editedTests, checked, built, lastReviewed, testEdits } = opened;
    this.#tip = { head, tree, base, units, editedTests };
    this.#lastReviewed = lastReviewed;
    this.#openedAt = {
      head,
      base,
      built,
      onBase: opened.onBase === true,
      checked: checked && testEdits?.digest === undefined,
    };
    return opened;
  }

  /** Puts a provisional branch on `parent`, with what the worktree holds. Gives the files of that which conflict. */
  async settleOn(parent: string | undefined, { prepare }: { prepare: boolean }): Promise<string[]> {
    const [from, head] = [this.head, parent ?? this.#provisional ?? this.head];
    const moved = head === from ? undefined : await this.#steps.run('moveDraft', { from, onto: head, prepare });
    this.#provisional = undefined;
    this.#log.set({ provisional: null });
    if (!moved) return [];
    this.#rebase({ head, base: head, tree: moved.tree }, true);
    const conflicts = moved.conflicts.length > 0 ? `, which conflict in ${moved.conflicts.join(', ')}` : '';
    this.#log.note(`Merged its parent's fixes ${head.slice(0, 7)}${conflicts}`);
    return moved.conflicts;
  }

  /** Makes a commit of the worktree that is not on the branch yet, and applies the boundary rules to it. */
  async snapshot(message: string | undefined, state: 'complete' | 'unit' | 'unfinished'): Promise<Candidate> {
    const parents = this.#merging ? [this.head, this.#merging.commit] : [this.head];
    const order = { parents, base: this.judgedBase, message, state, afterAgent: this.#draft === 'unknown' };
    const candidate = await this.#steps.run('snapshot', order);
    this.#draft = { tree: candidate.tree };
    const { violations, patch, commit, subject } = candidate;
    if (violations.some(({ kind }) => kind === 'protected')) {
      const keptChange = this.#merging ? undefined : { commit, subject, complete: state === 'complete' };
      this.#crossed = { patch, leave: leaveToLift(violations), keptChange };
    }
    return candidate;
  }

  /** Runs the gate, unless this tree has passed it. `beside` is a review that the task's status shows until it is over. */
  async check({ commit, tree }: { commit: string; tree: string }, beside?: Promise<unknown>): Promise<GateResult> {
    if (this.#gate?.tree === tree && this.#gate.green) {
      this.#gate = { ...this.#gate, receipt: { ...this.#gate.receipt, commit } };
      return this.#gate;
    }
    const verifying = this.#steps.run('verify', { base: this.judgedBase, commit }).catch(redGate);
    const alone = await Promise.race([verifying.then(() => false), Promise.allSettled([beside]).then(() => true)]);
    if (alone) this.#log.set({ step: 'Checks and proof' });
    const gate = await verifying;
    this.#steps.throwIfHalted();
    this.#gate = { ...gate, tree };
    if (gate.green) this.#log.note(greenNote(gate));
    else this.#log.failure(`Checks failed: ${gate.failure?.symptom}`);
    await this.stress.start({ base: this.judgedBase, commit, tree }, gate.stress);
    return gate;
  }

  /** The end of the stress test of the tip, if that has passed the gate and has something to stress. */
  async stressed(): Promise<Stress | undefined> {
    const { base, head: commit, tree } = this.#tip;
    // After a fix that failed, the tip is not the last tree that was checked.
    await this.stress.start({ base, commit, tree }, this.passedGate()?.stress);
    return this.stress.result();
  }

  /** Moves to a candidate that passed the boundary. */
  advanceTo(candidate: Candidate): Promise<void> {
    return this.#advance(candidate, undefined);
  }

  /** Moves to an earlier candidate that passed `gate`, and takes the work since out of the worktree. */
  fallBackTo(candidate: Candidate, gate: Gate | undefined): Promise<void> {
    [this.#gate, this.#crossed] = [gate, undefined];
    return this.#advance(candidate, this.#draft);
  }

  /** Gives up all that this run did to a published branch. */
  async returnTo({ head, base = this.base }: Progress): Promise<void> {
    const discard = this.#draft ?? (this.#merging ? 'unknown' : { tree: this.#tip.tree });
    const label = 'Return to the published commit';
    this.#log.set({ size: await this.#steps.run('advance', { commit: head, base, discard }, { label }) });
    this.#tip = { ...this.#tip, head, base };
    this.#merging = this.#draft = undefined;
  }

  /** Moves to the commit that an earlier run had to give up. False if that cannot be. */
  async restore({ head, base }: { head: string; base: string }): Promise<boolean> {
    const restored = await this.#steps.run('restoreWork', { onto: this.head, head, base });
    if (!restored) return false;
    const { size, ...tip } = restored;
    this.#tip = { ...tip, head, base };
    this.#log.set({ head, baseCommit: base, size });
    return true;
  }

  /** Merges a commit in, and gives the files that conflict. With any, the next candidate concludes the merge. */
  async merge(commit: string, complete: boolean): Promise<string[]> {
    const merge = await this.#steps.run('mergeIn', { head: this.head, base: this.base, commit, complete });
    this.#steps.throwIfHalted();
    if (!merge) return [];
    if ('conflicts' in merge) {
      this.#log.note(`Merging ${commit.slice(0, 7)} conflicts in ${merge.conflicts.join(', ')}`);
      this.#merging = { commit, base: merge.base };
      [this.#gate, this.#lastReviewed] = [undefined, merge.base];
      return merge.conflicts;
    }
    this.#log.note(`Merged the moved base ${commit.slice(0, 7)}`);
    this.#rebase(merge, this.isReviewed);
    this.showHead();
    return [];
  }

  /** Where only its parents conflicted, the task's own work starts after that. */
  startFromHead(): void {
    this.#tip = { ...this.#tip, base: this.head };
  }

  /** Moves its own commits onto a base that was rewritten. What conflicts is left in the worktree to be redone. */
  async move(parents: string[], look: boolean): Promise<{ conflicts: string[]; footing: string[] } | undefined> {
    const { head, base } = this;
    const move = await this.#steps.run('moveOffWithdrawn', { head, base, parents, look });
    if (!move) return undefined;
    const { withdrawn, conflicts, footing, ...tip } = move;
    this.#rebase(tip, this.isReviewed && conflicts.length === 0);
    this.#log.note(`Moved from ${head.slice(0, 7)} onto ${tip.base.slice(0, 7)}, without ${withdrawn}`);
    if (conflicts.length > 0) this.markDirty();
    return { conflicts, footing };
  }

  showHead(): void {
    this.#log.set({ head: this.head, baseCommit: this.base });
  }

  async #advance(candidate: Candidate, discard: { tree: string } | 'unknown' | undefined): Promise<void> {
    const { commit: head, tree, editedTests, size, subject } = candidate;
    const base = this.judgedBase;
    this.#log.decide(...candidate.decisions);
    await this.#steps.run('advance', { commit: head, base, discard });
    const isNew = head !== this.head;
    if (isNew && this.#crossed) this.#crossed.keptChange = undefined;
    if (isNew) this.#log.note(`Committed ${head.slice(0, 7)} ${subject}`);
    this.#tip = { head, tree, base, editedTests, units: isNew ? [...this.#tip.units, subject] : this.#tip.units };
    this.#merging = this.#draft = undefined;
    this.#log.set({ head, baseCommit: base, size });
  }

  #rebase(tip: Partial<Tip>, reviewed: boolean): void {
    this.#tip = { ...this.#tip, ...tip };
    this.#lastReviewed = reviewed ? this.head : this.base;
    // The checks have not seen this base, and the proof is against it.
    this.#gate = undefined;
  }
}

/** A red gate fails its activity, so that the Web UI shows it red. */
function redGate(error: unknown): GateResult {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  if (cause instanceof ApplicationFailure && cause.type === CHECKS_FAILED) return cause.details?.[0] as GateResult;
  throw error;
}

function greenNote({ receipt: { runs, evidence, reason }, stress }: GateResult): string {
  // The stress test has the last word on proof.
  if (stress?.claim && evidence === 'proven') return 'Checks passed, and the tests fail without the change';
  const checks = runs.filter(({ role }) => role === 'check');
  const passed = checks.length > 0 && checks.every(({ result }) => result === 'green' || result === 'flaky');
  return passed ? `Checks passed: ${evidence}` : `No check failed anew: ${evidence}. ${reason}`;
}
