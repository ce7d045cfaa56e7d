import type { ObjectiveMap } from './objective.js';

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
