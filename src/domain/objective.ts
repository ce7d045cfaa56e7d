import { z } from 'zod';

/** A decimal number, with or without commas between its thousands. */
export const NUMBER = /[-+]?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?/i;
const TARGET = new RegExp(`^([<>]=?|[≤≥]) *(${NUMBER.source}) *[\\p{L}%/]*$`, 'iu');
const A_TARGET = 'expected <, <=, > or >= and a number, such as "<= 200"';

const required = (what: string) => z.string(`expected ${what}`).trim().min(1, `expected ${what}`);

/** The `objective` key of the settings. */
export const objectiveSettingsSchema = z.strictObject({
  goal: required('the objective in words, from --objective').max(1000),
  measure: required('a command whose last line is the number, from --measure'),
  target: z.string(A_TARGET).trim().regex(TARGET, A_TARGET),
  /** The measure runs alone. Left out, it does if its runs on the base differ. */
  timing: z.boolean().optional(),
  /** More paths that belong to the measure; one that starts with `!` does not. */
  files: z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(required('a path'))).optional(),
  /** Levers in a round. */
  levers: z.number().int().min(1).max(10).optional(),
});
export type ObjectiveSettings = z.infer<typeof objectiveSettingsSchema>;

const leverSchema = z.object({
  key: z.string(),
  title: z.string(),
  direction: z.string(),
  /** The gain that the planner expected, in the measure's unit. */
  predicted: z.number(),
  killTest: z.string(),
  round: z.number(),
  state: z.enum(['open', 'kept', 'dead']),
  /** Its task tonight; absent for an earlier night's lever. */
  task: z.number().optional(),
  /** The number before it and with it. */
  from: z.number().optional(),
  value: z.number().optional(),
  /** Why it is dead. */
  reason: z.string().optional(),
});
export type Lever = z.infer<typeof leverSchema>;

/** All that is known of an objective. Each night starts from the last one's. */
export const objectiveMapSchema = z.object({
  goal: z.string(),
  measure: z.string(),
  target: z.string(),
  /** The number with every kept lever. */
  current: z.number(),
  /** A gain must be larger than this. */
  noise: z.number(),
  alone: z.boolean(),
  /** A reading is the median of this many runs. */
  runs: z.number(),
  /** What the measure runs and reads, which no lever may change. An entry that starts with `!` frees a path. */
  files: z.array(z.string()),
  /** The data of the tests that it runs. A lever may add to it, and change none of it. */
  fixtures: z.array(z.string()).optional(),
  state: z.enum(['chasing', 'reached', 'stalled']),
  round: z.number(),
  /** Rounds up to this one do not count towards a stall. */
  forgiven: z.number(),
  /** Finished rounds in a row that kept no lever. */
  stalledRounds: z.number(),
  /** Kept levers come in the order in which they are stacked. */
  levers: z.array(leverSchema),
  questions: z.array(z.string()),
  traps: z.array(z.string()),
  points: z.array(
    z.object({
      value: z.number(),
      is: z.enum(['base', 'kept', 'dead']),
      label: z.string(),
      task: z.number().optional(),
    }),
  ),
});
export type ObjectiveMap = z.infer<typeof objectiveMapSchema>;

/** For people and agents: all that no lever may change. */
export const measuredBy = ({ files, fixtures = [] }: ObjectiveMap): string[] => [
  ...files.map((entry) => entry.replace(/^!/, 'but not ')),
  ...fixtures.map((entry) => `what is already in ${entry}`),
];

export const toNumber = (text: string): number => Number(text.replaceAll(',', ''));

/** Without the last bits, in which sums of floats differ. */
export const rounded = (value: number): number => Number(value.toPrecision(10));

function readTarget(target: string): { sign: 1 | -1; bound: number; strict: boolean } {
  const [, relation = '', bound = ''] = TARGET.exec(target) ?? [];
  return { sign: /[>≥]/.test(relation) ? 1 : -1, bound: toNumber(bound), strict: /^[<>]$/.test(relation) };
}

export const boundOf = (target: string): number => readTarget(target).bound;

/** How much better `to` is than `from`; negative if it is worse. */
export const gainOf = (target: string, from: number, to: number): number =>
  rounded(readTarget(target).sign * (to - from) + 0);

export const gapOf = ({ target, current }: ObjectiveMap): number => gainOf(target, current, boundOf(target));

export const isReached = (map: ObjectiveMap): boolean =>
  readTarget(map.target).strict ? gapOf(map) < 0 : gapOf(map) <= 0;
