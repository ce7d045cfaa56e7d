import { join } from 'node:path';
import { writeFile } from 'atomically';
import type { CheckRun } from '../domain/evidence.js';
import { digest } from '../home/digest.js';
import { readTail } from '../home/files.js';
import { repoDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { usefulOutput } from '../project/output.js';
import { createRedactor } from '../secrets/redact.js';
import { judge } from './judge.js';
import { type Outcome, passed } from './outcome.js';

const MAX_LOG_BYTES = 16 * 2 ** 20;
const [FIRST_LINES, LAST_LINES] = [10, 8];

/** A line of the baseline. A failed run's output is kept where it outlasts `doctor`, until that command fails again. */
export async function baseRunOf(profile: Profile, outcome: Outcome): Promise<CheckRun> {
  if (passed(outcome)) return judge(outcome);
  const redactor = createRedactor(profile);
  const log = join(repoDir(profile), 'logs', `baseline-${digest(outcome.command).slice(0, 8)}.log`);
  await writeFile(log, redactor.text(`$ ${outcome.command}\n${await readTail(outcome.output, MAX_LOG_BYTES)}\n`), {
    mode: 0o600,
  });
  const useful = redactor.text(await usefulOutput(outcome.output, outcome.report?.names.failed));
  const lines = useful
    .split('\n')
    .filter((line) => line.trim() && line !== '…')
    .map((line) => line.slice(0, 200));
  const shown =
    lines.length > FIRST_LINES + LAST_LINES
      ? [...lines.slice(0, FIRST_LINES), '…', ...lines.slice(-LAST_LINES)]
      : lines;
  return { ...judge(outcome), output: shown.join('\n'), log };
}
