import { z } from 'zod';

/** One entry of the backlog, as the readers found it. */
export const itemSchema = z.object({
  /** From 1, in source order. */
  number: z.number(),
  /** Its identity across nights. One line of printable text that is safe in a commit trailer and an HTML comment. */
  key: z.string(),
  /** Distinct within a backlog, and valid as a folder name and after `nightshift/` as a branch. */
  slug: z.string(),
  /** One line of at most 200 characters; the body holds the rest. */
  title: z.string(),
  body: z.string(),
  /** For people: `TODO.md:12` or `#7`. */
  source: z.string(),
  /** The task file, relative to the repository where it lies inside it. */
  file: z.string().optional(),
  issue: z.number().optional(),
  textHash: z.string(),
  /** Marked as a task by its author (a checkbox, a label), so it runs even if the planner fails. */
  explicit: z.boolean(),
  doneWhen: z.string().optional(),
  /** Its `After:` lines and blocked-by links, as item numbers. */
  dependsOn: z.array(z.number()),
});
export type Item = z.infer<typeof itemSchema>;
