import type { Errand } from './errand.js';
import type { Kind } from './names.js';
import type { Blocker, PendingReview } from './record.js';

/** Raised with every change that an earlier history would not replay under. */
export const WORKFLOW_VERSION = 3;

/** Names a night's local profile. Payloads carry this and nothing that the profile holds. */
export interface NightRef {
  repoId: string;
  nightId: string;
}

/** The settings that the workflows decide by. Times are epoch milliseconds. */
export interface Rules {
  parallel: number;
  adversarial: 'once' | 'thorough';
  units: number;
  blockedInARow: number;
  retryMs: number;
  waitingMs: number;
  staleMs: number;
  absenceMs: number;
  /** When running work is stopped, a little before the night's end. */
  endsAt: number;
  /** The setting or flag that gave `endsAt`. */
  endsBy: string;
  /** The spans in which tasks may start. */
  windows: [from: number, to: number][];
  standIn: boolean;
  fallback: boolean;
  force: boolean;
}

/** Where a task stands: all that a follow-up needs to continue it. */
export interface Progress {
  head: string;
  /** The commit that the task's own changes are measured from. */
  base?: string;
  lastReviewed?: string;
  /** Its units are finished and it was published as done. */
  done: boolean;
  challenged: boolean;
  pending?: PendingReview;
  /** The implementer's decisions, one line each. */
  decisions: string[];
  /** Titles of findings that did not reproduce or were decided. */
  settled: string[];
  /** Those of them that are real and not fixed. */
  standing: string[];
}

/** Why a task ends short of done. */
export type Ending =
  | { status: 'skipped' | 'stopped'; note: string; by?: 'parent' }
  | {
      status: 'blocked';
      blocker: Omit<Blocker, 'id' | 'task'>;
      /** `boundary` and `parent` blocks keep their work local, and are no sign of a night going wrong. */
      by: 'work' | 'boundary' | 'parent';
    };

export interface TaskBrief {
  night: NightRef;
  nightWorkflowId: string;
  rules: Rules;
  number: number;
  title: string;
  kind?: Kind;
  /** From 1; each follow-up is another run. */
  run: number;
  slot: number;
  /** The task queue of the guest that runs it; absent for the night's own worker. */
  worker?: string;
  /** Its last worker is gone, so it goes on from what origin has. */
  stranded?: boolean;
  dependsOn: number[];
  /** The heads of its parents, in order. */
  parents: string[];
  /** The parents are published already, so no further word will come. */
  parentsFinal: boolean;
  resume?: Progress;
  /** For a published task. */
  errands: Errand[];
  /** A published task whose parent has since failed is reopened only to say so. */
  ending?: Ending;
}

export interface TaskOutcome {
  ending?: Ending;
  progress?: Progress;
  /** Its errands were not carried out, and it is as it was published. */
  unchanged?: boolean;
  /** Time spent waiting for a limit to reset, which says nothing of how long a task takes. */
  sleptMs?: number;
  /** The parents' heads that it holds. */
  parents: string[];
}

/** A limit that a task ran into. After a `hard` one no agent runs at all. */
export interface Limit {
  text: string;
  hard: boolean;
}

/** The start of the ids of one run's jobs. */
export const jobPrefix = ({ number, run }: { number: number; run: number }): string => `t${number}.r${run}.`;

/** The start of the ids of the planner's and the baseline's jobs. */
export const NIGHT_JOBS = 'n.';

export const branchOf = (slug: string): string => `nightshift/${slug}`;

export const taskWorkflowId = (nightWorkflowId: string, slug: string): string => `${nightWorkflowId}/${slug}`;
