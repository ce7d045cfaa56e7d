import { z } from 'zod';
import { decisionSchema, findingAnswerSchema, findingSchema } from './answers.js';
import {
  baselineSchema,
  checkRunSchema,
  evidenceSchema,
  keptChangeSchema,
  projectSchema,
  receiptSchema,
  testEditsSchema,
} from './evidence.js';
import { FORGE_KINDS } from './forges.js';
import { objectiveMapSchema } from './objective.js';
import { packageReceiptSchema } from './packages.js';
import { Refusal } from './refusal.js';
import { untestedSchema } from './stress.js';
import { verdictSchema } from './verdict.js';

const time = z.iso.datetime();

export const baseSchema = z.object({
  branch: z.string(),
  commit: z.string(),
  /** The commit is the local branch's, since origin has no such branch. */
  local: z.boolean().optional(),
});
export type Base = z.infer<typeof baseSchema>;

export const taskStatusSchema = z.enum(['todo', 'running', 'done', 'blocked', 'skipped', 'stopped']);
export type TaskStatus = z.infer<typeof taskStatusSchema>;

const pendingReviewSchema = z.object({
  point: z.enum(['unit', 'fix', 'branch', 'challenge']),
  error: z.string(),
  retryAt: time,
  /** The reviewer named that time itself. */
  named: z.boolean().optional(),
  since: time.optional(),
  /** How often in a row the reviewer was there, and gave no verdict on it. */
  failures: z.number().optional(),
  /** It is not asked for again tonight. */
  givenUp: z.boolean().optional(),
  lastReviewed: z.string(),
});
export type PendingReview = z.infer<typeof pendingReviewSchema>;

const findingRecordSchema = findingSchema.extend({
  id: z.string(),
  /** One that is being fixed is still `standing`. Only the user makes one `accepted`. */
  outcome: z.enum(['fixed', 'disproved', 'standing', 'accepted']),
  /** What its repro did on the reviewed commit. A repro's files are kept only while the finding stands. */
  reproResult: z.enum(['failed', 'passed', 'withdrawn']).optional(),
});
export type FindingRecord = z.infer<typeof findingRecordSchema>;

/** A follow-up's finished work, which left the branch again since no reviewer accepted its test edits. */
const refusedWorkSchema = z.object({
  head: z.string(),
  base: z.string(),
  /** The weakened tests' digest, and the implementer's reason for them. */
  digest: z.string().optional(),
  reason: z.string().optional(),
  answers: z.array(findingAnswerSchema),
  /** By the user. */
  accepted: z.boolean().optional(),
});
export type RefusedWork = z.infer<typeof refusedWorkSchema>;

/** Why a task is taken up again. One that had not finished simply runs once more; a published one does what it says. */
const followUpSchema = z.object({
  /** Completes "Taken up again for …". */
  why: z.string(),
  /** A commit of the default branch to merge in. */
  merge: z.string().optional(),
  /** An earlier task that it does not fit with, and is to be stacked on. */
  stackOn: z.number().optional(),
  /** Work for the implementer. */
  order: z
    .object({
      reason: z.enum(['check', 'findings']).optional(),
      feedback: z.string().optional(),
      findings: z.array(findingSchema.extend({ id: z.string() })).optional(),
    })
    .optional(),
  /** The review thread behind each finding, by the finding's id. */
  threads: z.record(z.string(), z.object({ id: z.string(), last: z.string() })).optional(),
  /** It was tried and did not work, so only a retry takes it up again. */
  failed: z.boolean().optional(),
  refusedWork: refusedWorkSchema.optional(),
});

export const taskRecordSchema = z.object({
  number: z.number(),
  key: z.string(),
  slug: z.string(),
  title: z.string(),
  source: z.string(),
  issue: z.number().optional(),
  /** A hash of the item's text: a blocked task waits until it changes. */
  textHash: z.string(),
  /** The keys of items that the planner merged into this task, or of the item it was split from. */
  covers: z.array(z.string()).default([]),
  status: taskStatusSchema,
  /** Why it was skipped or stopped. */
  note: z.string().optional(),
  /** A task that only its `parent` blocked has nothing of its own to wait for. */
  blockedBy: z.enum(['work', 'boundary', 'parent']).optional(),
  doneCheck: z.string().optional(),
  command: z.string().optional(),
  /** Its item's `May change:`, and the leave that the user has given it since. */
  mayChange: z.array(z.string()).optional(),
  leaveGiven: z.array(z.string()).optional(),
  /** The change that the user gave that leave for, until the task takes it up. */
  keptChange: keptChangeSchema.optional(),
  dependsOn: z.array(z.number()).default([]),
  /** Its place in the plan, which is after its parents'. */
  order: z.number().optional(),
  evidence: evidenceSchema.optional(),
  receipt: receiptSchema.optional(),
  /** Changes to its own lines that no test noticed. */
  untested: z.array(untestedSchema).default([]),
  packages: packageReceiptSchema.optional(),
  /** Those that went under Needs you, and that the user has accepted. */
  acceptedPackages: z.array(z.string()).optional(),
  /** The implementer's subject for the whole of its work. */
  subject: z.string().optional(),
  /** What changed, in the implementer's words. */
  summary: z.string().optional(),
  /** Reviews that were run and answered. The challenge is counted apart from the reviewer's other reviews. */
  reviews: z.object({ reviewer: z.number(), standIn: z.number(), challenge: z.number() }),
  /** The last challenge's verdict. */
  challenge: z.enum(['approve', 'changes']).optional(),
  reviewsPending: z.boolean(),
  pendingReview: pendingReviewSchema.optional(),
  /** What its reviews found, and what became of each. */
  findings: z.array(findingRecordSchema).default([]),
  /** The titles of the findings that went back to the implementer, and were not fixed. */
  standing: z.array(z.string()).default([]),
  testEdits: testEditsSchema.optional(),
  /** Its head when the user accepted its blocker, unless they have asked for more since. */
  acceptedHead: z.string().optional(),
  branch: z.string().optional(),
  /** The branch that its PR targets. */
  base: z.string().optional(),
  /** The commit that its own changes are measured from. */
  baseCommit: z.string().optional(),
  head: z.string().optional(),
  /** The commit that it started ahead on, for as long as that may not be built on for good. */
  provisional: z.string().optional(),
  size: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
  pushed: z.boolean().default(false),
  /** For an earlier night's task: whether its own night had `--no-push`. */
  keptLocal: z.boolean().optional(),
  /** The last commit that origin's branch was known to have. */
  pushedHead: z.string().optional(),
  /** Its head before it was moved off a rewritten base. Set until origin has the moved commits in its place. */
  movedFrom: z.string().optional(),
  pr: z.string().optional(),
  /** The user's answers and overrulings, as the agents are told them. */
  instruction: z.string().optional(),
  /** What it is still to be taken up again for. */
  followUps: z.array(followUpSchema).optional(),
  /** Its work has since merged, or its PR was closed or undone. */
  settled: z.enum(['merged', 'closed']).optional(),
  settledAt: time.optional(),
  /** The slug of an undone task whose work its branch still holds. */
  holdsUndone: z.string().optional(),
  /** The later night that has taken it over, and has the last word on it. */
  continuedIn: z.string().optional(),
  /** It counts as merged, although its branch has not. */
  doneByUser: z.boolean().optional(),
  /** Set once the user has done a parent: the heads of such parents, whose work is to leave this branch. */
  replacedParents: z.array(z.string()).optional(),
  /** What its PR's CI last said of its head. */
  ci: z.enum(['none', 'pending', 'green', 'red', 'skipped', 'unknown']).optional(),
  /** The name of the worker that holds it, where that is not the night's own. */
  worker: z.string().optional(),
  /** How many times its workflow has run. */
  runs: z.number().optional(),
  /** Set while the worktree exists. */
  worktree: z.string().optional(),
  /** What it is doing now. */
  step: z.string().optional(),
  started: time.optional(),
  finished: time.optional(),
  cost: z.number().default(0),
  /** The part of `cost` that was estimated from tokens. */
  estimated: z.number().optional(),
  /** Tokens of the runs that have no price. */
  tokens: z.number().default(0),
});
export type TaskRecord = z.infer<typeof taskRecordSchema>;

export const blockerSchema = z.object({
  id: z.string(),
  task: z.number(),
  symptom: z.string(),
  cause: z.string().optional(),
  attempts: z.array(z.string()).default([]),
  needs: z.string(),
  /** The boundary change that the task needs. */
  patch: z.string().optional(),
  /** What `accept` says yes to. Absent where a yes does not settle it. */
  acceptable: z
    .object({
      testEdits: z.boolean().optional(),
      findings: z.array(z.string()).optional(),
      leave: z.array(z.string()).optional(),
      keptChange: keptChangeSchema.optional(),
    })
    .optional(),
  /** The default branch's commit when it arose. */
  base: z.string().optional(),
  /** What the user answered. */
  answer: z.string().optional(),
  /** Its task was taken up again, so it stands in the way no more. */
  lifted: z.boolean().optional(),
});
export type Blocker = z.infer<typeof blockerSchema>;

/** `nightshift ARGS… [TEXT]` performs it. */
const actionSchema = z.object({ label: z.string(), args: z.array(z.string()), takesText: z.literal(true).optional() });
export type Action = z.infer<typeof actionSchema>;

const needSchema = z.object({
  id: z.string(),
  task: z.number().optional(),
  text: z.string(),
  /** A task has one entry on a topic, which the next replaces. */
  topic: z.string().optional(),
  /** It only tells of something, which no other run of its task would change. */
  isNotice: z.boolean().optional(),
  /** The recommended one first. They follow from the rest of the record, and are filled in as it is stored or read. */
  actions: z.array(actionSchema).optional(),
});
export type Need = z.infer<typeof needSchema>;

const questionSchema = z.object({
  tasks: z.array(z.number()).min(1),
  question: z.string(),
  default: z.string(),
  answer: z.string().optional(),
});
export type Question = z.infer<typeof questionSchema>;

const rehearsalSchema = z.object({
  /** The default branch's commit that the tasks were merged onto. */
  base: z.string(),
  order: z.array(z.number()),
  /** By task number. The result holds for these heads only. */
  heads: z.record(z.string(), z.string()),
  result: z.enum(['green', 'red', 'unchecked']),
  /** The checks on the merged result. A green one may hold failures that the base has too. */
  runs: z.array(checkRunSchema).optional(),
  /** The files in which git alone finds conflicts, and the package manager settled them. */
  relocked: z.array(z.string()).optional(),
  /** Done tasks that left the merge order, since they could not be made to fit. */
  dropped: z.array(z.object({ task: z.number(), why: z.string() })),
});

const idCountsSchema = z.object({ B: z.number(), D: z.number(), N: z.number() });

/** The whole of one night. The log, PR bodies and `status` are renderings of it. */
export const recordSchema = z.object({
  version: z.literal(1),
  /** Names the night's folder of jobs. A follow-up that reopens the record gives it a new one. */
  id: z.string(),
  /** The ids that it had before, oldest first. */
  earlierIds: z.array(z.string()).optional(),
  /** The repository's folder name. */
  repository: z.string(),
  status: z.enum(['running', 'paused', 'waiting', 'complete', 'stopped']),
  /** The limit, signal or refusal that ended the night early. */
  endedBy: z.string().optional(),
  /** All dollars, API-equivalent ones included; `billed` is the part that is paid per call. */
  cost: z.number(),
  /** The part of `cost` that was estimated from tokens. */
  estimated: z.number().optional(),
  billed: z.number(),
  /** What was spent before the record was last reopened, which counts against no limit now. */
  spentBefore: z.object({ cost: z.number(), billed: z.number() }).optional(),
  tokens: z.number(),
  log: z.string(),
  /** The state folder whose service runs it. */
  home: z.string().optional(),
  temporal: z.object({
    namespace: z.string(),
    workflowId: z.string(),
    runId: z.string().optional(),
    ui: z.string().optional(),
  }),
  started: time,
  updated: time,
  finished: time.optional(),
  /** Display names, such as `Claude` and `Codex`. */
  agents: z.object({ implementer: z.string(), reviewer: z.string(), standIn: z.string().optional() }),
  setup: z.object({
    /** The settings in force, as YAML, with the values of `env` left out. */
    settings: z.string(),
    sandbox: z.boolean(),
    forge: z.enum(FORGE_KINDS).optional(),
    base: baseSchema,
    preflight: z.array(verdictSchema),
    project: projectSchema,
    baseline: baselineSchema.optional(),
    /** Where the backlog was looked for. */
    looked: z.array(z.string()),
    /** Those flags of `start` that also hold for the night's follow-ups. `tasks` are named as in `looked`. */
    flags: z
      .object({
        tasks: z.array(z.string()),
        base: z.string(),
        noPush: z.boolean(),
        force: z.boolean(),
        parallel: z.number(),
        adversarial: z.string(),
      })
      .partial()
      .optional(),
  }),
  /** The bases that it had before. Work that holds one which its branch has since lost is never pushed or landed. */
  earlierBases: z.array(baseSchema).optional(),
  planned: z.boolean(),
  /** What the planner asked. A default holds for the tasks unless there is an answer. */
  questions: z.array(questionSchema).optional(),
  /** The plan and the baseline are in, and tasks may start. */
  underWay: z.boolean().optional(),
  /** Why no task could start. */
  refusal: z.object({ text: z.string(), repair: z.string() }).optional(),
  tasks: z.array(taskRecordSchema),
  /** Items that are no task tonight: past `limits.tasks`, done before, or waiting for the user. */
  left: z.array(
    z.object({
      /** Absent where the readers left it out. */
      number: z.number().optional(),
      title: z.string(),
      source: z.string(),
      reason: z.string(),
    }),
  ),
  /** An entry shares the id of its blocker or decision; others are N1…. Highest stakes first. */
  needsYou: z.array(needSchema),
  decisions: z.array(
    decisionSchema.extend({
      id: z.string(),
      task: z.number().optional(),
      overruled: z.string().optional(),
      accepted: z.boolean().optional(),
    }),
  ),
  blockers: z.array(blockerSchema),
  suggestions: z.array(z.object({ task: z.number().optional(), text: z.string() })),
  mergeOrder: z.array(z.number()),
  rehearsal: rehearsalSchema.optional(),
  objective: objectiveMapSchema.optional(),
  timeline: z.array(z.object({ at: time, task: z.number().optional(), text: z.string() })),
  /** Each task's steps and waits. */
  spans: z.array(z.object({ task: z.number(), step: z.string(), from: time, to: time.optional() })).optional(),
  /** When the worker came back after its death. */
  restarts: z.array(time).optional(),
  /** Time that the machine slept while the night had work. */
  asleepMs: z.number().default(0),
  /** Either of these makes a night that has work `paused`. */
  pausedByUser: z.boolean().optional(),
  diskFull: z.boolean().optional(),
  /** The latest signals that had no effect, each with its reason. */
  ignored: z.array(z.string()).optional(),
  /** The number in the last id of each kind. */
  lastId: idCountsSchema,
  /** The last batch of events from each sender, so that none is applied twice. */
  lastBatch: z.record(z.string(), z.number()),
});
export type NightRecord = z.infer<typeof recordSchema>;

export const isOpen = (record: NightRecord): boolean => record.status !== 'complete' && record.status !== 'stopped';

export function taskOf(record: NightRecord, number: number): TaskRecord {
  const task = record.tasks.find((candidate) => candidate.number === number);
  if (!task) throw new Error(`The record has no task ${number}.`);
  return task;
}

/** Every commit that these nights have taken for this branch's. */
export function basesOf(records: NightRecord[], branch: string): Base[] {
  const bases = records.flatMap(({ setup, earlierBases = [] }) => [...earlierBases, setup.base]);
  return distinctBases(bases.filter((base) => base.branch === branch));
}

export const distinctBases = (bases: Base[]): Base[] => [
  ...new Map(bases.map((base) => [`${base.commit} ${base.branch} ${base.local}`, base])).values(),
];

/** The task that the user named, by its number or its slug. */
export function findTask({ tasks, planned }: NightRecord, name: string | number): TaskRecord {
  const wanted = String(name).replace(/^nightshift\//, '');
  const task = tasks.find(({ number }) => String(number) === wanted) ?? tasks.find(({ slug }) => slug === wanted);
  if (task) return task;
  const known = tasks.slice(0, 20).map(({ number, slug }) => `${number} (${slug})`);
  const repair =
    known.length > 0
      ? `Name one by its number or slug: ${known.join(', ')}`
      : planned
        ? 'The night has no tasks.'
        : 'The night is still planning; try again shortly.';
  throw new Refusal(`There is no task ${name} in this night.`, repair);
}

/** Finished, and still the user's to merge or turn down. */
export const isOpenWork = ({ status, settled, continuedIn }: TaskRecord): boolean =>
  status === 'done' && !settled && !continuedIn;

export const pullNumberOf = ({ pr }: TaskRecord): number | undefined => (pr ? Number(pr.split('/').at(-1)) : undefined);
