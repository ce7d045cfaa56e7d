import type { Verdict } from '../domain/verdict.js';
import { say } from './output.js';

/** Verdicts on stderr. There are usually none, and then no renderer is loaded. */
export async function sayVerdicts(verdicts: Verdict[]): Promise<void> {
  if (verdicts.length > 0) say((await import('../report/terminal.js')).renderVerdicts(verdicts));
}
