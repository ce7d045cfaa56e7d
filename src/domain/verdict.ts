import { z } from 'zod';
import { Refusal } from './refusal.js';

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

export function refusalOf(verdicts: Verdict[]): Refusal {
  const refused = verdicts.filter(({ verdict }) => verdict === 'refuse');
  return new Refusal(refused.map(({ text }) => text).join('\n'), refused.map(({ repair }) => repair).join('\n'));
}
