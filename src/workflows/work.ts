import type { TaskStep } from '../activities/index.js';
import type { Answer, Decision } from '../domain/answers.js';
import type { Denial, Session } from '../domain/briefing.js';
import type { TaskChange } from '../domain/events.js';
import type { GateResult } from '../domain/evidence.js';
import type { PendingReview } from '../domain/record.js';
import type { Role } from '../domain/settings.js';
import { jobPrefix, type Progress, type TaskBrief } from '../domain/task.js';
import { Journal } from './journal.js';
import { Line } from './line.js';
import { runStepsOn } from './steps.js';

/** One run of a task: where its branch stands, and what it has learnt on the way. */
export class Work {
  readonly brief: TaskBrief;
  readonly journal: Journal;
  readonly line: Line;

  /** Empty until the worktree is open. */
  head = '';
  tree = '';
  base = '';
  lastReviewed = '';
  /** A published task's progress, at the head that this run opened on: others may have added commits since. */
  published: Progress | undefined;
  /** What the implementer has left in the worktree beyond `head`: a candidate's tree, or `unknown` once it runs again. */
  draft: { tree: string } | 'unknown' | undefined;
  /** A merge whose conflicts are being resolved, and the base that it brings. */
  merging: { commit: string; base: string } | undefined;
  /** The parents' heads that the branch holds. */
  parents: string[] = [];
  units: string[] = [];
  /** Its head was the last unit already when this run began. */
  built = false;
  /** The head that it was published with a receipt for. */
  checkedHead: string | undefined;
  /** Changes that conflicted with a rewritten base were made again. */
  redone = false;
  editedTests: string[] = [];
  /** The gate's last result, and the tree that it is for. */
  gate: (GateResult & { tree: string }) | undefined;
  challenged: boolean;
  pending: PendingReview | undefined;
  testEditsAccepted: boolean | undefined;
  /** The commits at which a lever was last measured. */
  weighed: string | undefined;
  /** The boundary change that the agent tried, if it did. */
  crossed: { patch?: string } | undefined;
  readonly decisions: string[];
  readonly settled: string[];
  readonly standing: string[];
  readonly attempts: string[] = [];
  readonly denials: Denial[] = [];
  sessions: Partial<Record<Role, Session>> = {};
  readonly reviews = new Map<string, Answer<'review'>>();
  /** How the implementer reproduced each finding, by title. */
  readonly reproductions = new Map<string, string>();
  /** What each unit changed, in the implementer's words. */
  readonly #summaries: string[] = [];
  #jobs = 0;
  #findings = 0;

  constructor(brief: TaskBrief) {
    this.brief = brief;
    this.journal = new Journal(brief.night);
    runStepsOn(brief.worker, this.journal);
    this.line = new Line(brief, (step) => this.set({ step }));
    this.challenged = brief.resume?.challenged ?? false;
    this.pending = brief.resume?.pending;
    this.decisions = [...(brief.resume?.decisions ?? [])];
    this.standing = [...(brief.resume?.standing ?? [])];
    this.settled = [...(brief.resume?.settled ?? [])];
  }

  /** What the task's own changes are judged against. */
  get judgedBase(): string {
    return this.merging?.base ?? this.base;
  }

  /** The first argument of the task's next activity. Its `id` names that step's jobs. */
  next(name: string): TaskStep {
    const id = `${jobPrefix(this.brief)}${String(++this.#jobs).padStart(2, '0')}-${name}`;
    return { night: this.brief.night, number: this.brief.number, id, slot: this.line.slot };
  }

  nextFindingId(): string {
    return `F${++this.#findings}`;
  }

  progress(done: boolean): Progress {
    const { head, base, lastReviewed, challenged, pending, decisions, settled, standing } = this;
    return {
      head,
      base,
      lastReviewed,
      done,
      challenged,
      pending: done ? pending : undefined,
      decisions,
      settled,
      standing,
    };
  }

  report(event: { type: 'note' | 'needsYou' | 'suggestion'; text: string }): void {
    this.journal.add({ ...event, task: this.brief.number });
  }

  note(text: string): void {
    this.report({ type: 'note', text });
  }

  set(set: TaskChange): void {
    this.journal.add({ type: 'task', task: this.brief.number, set });
  }

  /** The first summary of a unit describes it; those of its fixes do not. */
  summarise(summary: string): void {
    if (this.#summaries[this.units.length]) return;
    this.#summaries[this.units.length] = summary;
    this.set({ summary: this.#summaries.filter(Boolean).join('\n\n') });
  }

  decide(...decisions: Decision[]): void {
    for (const decision of decisions) this.journal.add({ type: 'decision', task: this.brief.number, decision });
  }
}
