import { z } from 'zod';
import type { Finding } from './answers.js';
import type { EventBatch } from './events.js';
import type { FollowUp } from './follow-up.js';
import type { Kind } from './names.js';
import { blockerSchema, type FindingRecord, type PendingReview } from './record.js';

/** Raised with every change that an earlier history would not replay under. */
export const WORKFLOW_VERSION = 9;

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

/** A finding keeps its id for as long as reviewers raise it under the same title. */
export interface TrackedFinding extends Omit<Finding, 'kind' | 'reproOutput'> {
  /** Absent for what no reviewer of the night raised, such as a comment on the PR. */
  kind?: Finding['kind'];
  /** Its fix is on the branch, and no review has raised it since. */
  fixed?: boolean;
  /** Absent once it is fixed, or while it is being fixed. One that is `standing` is real and not fixed. */
  outcome?: 'disproved' | 'setAside' | 'standing' | 'accepted';
  /** What its repro did on the reviewed commit. */
  reproResult?: FindingRecord['reproResult'];
}

/** Where a task's work stands. Its workflow owns this, and the night only keeps it from one run to the next. */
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
  findings: TrackedFinding[];
}

/** The signature of the agent's error that ended it. */
const failure = z.string().optional();

/** Why a task ends short of done. */
export const endingSchema = z.union([
  z.object({
    status: z.enum(['skipped', 'stopped']),
    note: z.string(),
    by: z.literal('parent').optional(),
    failure,
    /** Its prompt was refused, which says nothing of other tasks'. */
    refused: z.boolean().optional(),
    /** It started ahead on what did not hold. Its draft is dropped, and it is a task that has not started. */
    recalled: z.boolean().optional(),
  }),
  z.object({
    status: z.literal('blocked'),
    blocker: blockerSchema.omit({ id: true, task: true }),
    /** `boundary` and `parent` blocks keep their work local, and are no sign of a night going wrong. */
    by: z.enum(['work', 'boundary', 'parent']),
    failure,
  }),
]);
export type Ending = z.infer<typeof endingSchema>;

export const reasonOf = (ending: Ending): string =>
  ending.status === 'blocked' ? ending.blocker.symptom : ending.note;

export const recall = (note: string): Ending => ({ status: 'stopped', note, recalled: true });

export const CHANGED_BY_PLAN = "The planner's answer changes it.";

export const isRecall = (ending: Ending | undefined): boolean => ending?.status === 'stopped' && !!ending.recalled;

/** What a task started ahead of: the planner's answer, or the review and checks of its parent's candidate. */
export type Ahead = 'plan' | 'parent';

export interface TaskInput {
  night: NightRef;
  nightWorkflowId: string;
  rules: Rules;
  number: number;
  slug: string;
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
  /** Other tasks start from it. */
  hasDependents: boolean;
  /** The heads of its parents, in order. */
  parents: string[];
  /** It commits nothing until the night confirms what it builds on. */
  ahead?: Ahead;
  /** The parents are published already, so no further word will come. */
  parentsFinal: boolean;
  /** Where its earlier runs left it. */
  progress?: Progress;
  /** For a published task. */
  followUps: FollowUp[];
  /** A published task whose parent has since failed is reopened only to say so. */
  ending?: Ending;
}

export interface TaskOutcome {
  ending?: Ending;
  progress?: Progress;
  /** The default branch has its work, so nothing builds on its own branch. */
  doneByUser?: boolean;
  /** Its follow-ups were not carried out, and it is as it was published. */
  unchanged?: boolean;
  /** Time spent waiting for a limit to reset, which says nothing of how long a task takes. */
  sleptMs?: number;
  /** The parents' heads that it holds. */
  parents: string[];
}

/** A limit that a task ran into. After a `hard` one no agent runs at all. */
export const limitSchema = z.object({ text: z.string(), hard: z.boolean() });
export type Limit = z.infer<typeof limitSchema>;

/** The first argument of each of a task's activities. */
export interface TaskStep {
  night: NightRef;
  number: number;
  /** Unique in the night; it names the step's jobs and events. */
  id: string;
  slot?: number;
  /** Its workflow's latest events, which go into the record before the step begins. */
  batches?: EventBatch[];
}

/** The type of the failure of a gate that is red. Its one detail is the gate's result. */
export const CHECKS_FAILED = 'ChecksFailed';

/** The start of the ids of one run's jobs. */
export const jobPrefix = ({ number, run }: { number: number; run: number }): string => `t${number}.r${run}.`;

/** The start of the ids of the planner's and the baseline's jobs. */
export const NIGHT_JOBS = 'n.';

export const branchOf = (slug: string): string => `nightshift/${slug}`;

export const taskWorkflowId = (nightWorkflowId: string, slug: string): string => `${nightWorkflowId}/${slug}`;
