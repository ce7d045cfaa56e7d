import { z } from 'zod';
import { type ObjectiveMap, objectiveMapSchema } from './objective.js';

/** What gives tonight's tasks in place of the backlog. */
export const sourceSchema = z.discriminatedUnion('is', [
  z.object({
    is: z.literal('objective'),
    earlier: objectiveMapSchema.optional(),
    /** The top of the earlier nights' kept levers, while it is unmerged. */
    foundation: z.object({ branch: z.string(), head: z.string() }).optional(),
  }),
  z.object({
    is: z.literal('ideas'),
    /** The task file that they are promoted to. */
    file: z.string(),
    ideas: z.array(z.object({ title: z.string(), body: z.string() })),
    /** The keys of the ideas that were offered before, and of the backlog's own items. */
    known: z.array(z.string()),
  }),
]);
export type Source<Is = string> = Extract<z.infer<typeof sourceSchema>, { is: Is }>;

/** An idea that waits to be scored. */
export interface RawIdea {
  number: number;
  title: string;
  body: string;
}

/** What the planner is told at the `propose` step. */
export type ProposeOrder = { checks: string[]; allowed: string[]; most: number } & (
  | { about: 'levers'; objective: ObjectiveMap & { gap: number }; avoid: string[] }
  | { about: 'ideas'; ideas: RawIdea[]; avoid: string[] }
);
