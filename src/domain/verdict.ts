import { z } from 'zod';

/** One line of preflight. */
export const verdictSchema = z.object({
  verdict: z.enum(['ok', 'warn', 'refuse']),
  text: z.string(),
  repair: z.string().optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

export const ok = (text: string): Verdict => ({ verdict: 'ok', text });
export const warn = (text: string, repair?: string): Verdict => ({ verdict: 'warn', text, repair });
export const refuse = (text: string, repair: string): Verdict => ({ verdict: 'refuse', text, repair });
export const refuses = (verdicts: Verdict[]): boolean => verdicts.some(({ verdict }) => verdict === 'refuse');
