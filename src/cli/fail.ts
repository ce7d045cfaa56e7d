import { messageOf, Refusal } from '../domain/refusal.js';
import { plain } from '../report/text.js';
import { say } from './output.js';

/** One message with the cause and the repair, and exit status 1. NIGHTSHIFT_DEBUG adds the stack trace. */
export function failWith(error: unknown): void {
  process.exitCode = 1;
  const repair =
    error instanceof Refusal
      ? error.repair
      : 'If that is not yours to put right, set NIGHTSHIFT_DEBUG=1 and report what it prints.';
  const lines = [messageOf(error), repair ?? ''].join('\n').trim().split('\n');
  say(`${error instanceof Refusal ? 'refuse' : 'failed'}  ${lines.map(plain).join('\n        ')}`);
  if (process.env.NIGHTSHIFT_DEBUG) console.error(error);
}
