import { createInterface } from 'node:readline';
import { Refusal } from '../domain/refusal.js';
import { interruption } from '../jobs/interrupt.js';
import type { User } from '../morning/user.js';
import { oneLine, plain } from '../report/text.js';
import { say } from './output.js';

/** Asks on stderr and reads one line. Only a yes is one: the end of the input is a no. */
export async function ask(question: string): Promise<boolean> {
  process.stderr.write(`${oneLine(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false, signal: interruption() });
  const { value = '' } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) say('');
  return /^y(es)?$/i.test(value.trim());
}

export const terminalUser = ({ yes }: { yes?: boolean }): User => ({
  tell: (text) => say(text.split('\n').map(plain).join('\n  ')),
  async confirm(plan, question) {
    for (const line of plan) say(`  ${oneLine(line)}`);
    if (!yes && !(await ask(question))) throw new Refusal('Nothing was done.', 'Answer y, or add --yes.');
  },
});
