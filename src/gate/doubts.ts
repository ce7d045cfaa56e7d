import { openBase } from '../boundary/base.js';
import type { Repo } from '../git/run.js';
import type { Checked } from './checks.js';
import { addsExit } from './shortfall.js';
import type { Edit } from './test-edits.js';
import { unreachedIn } from './unreached.js';

const EXITS_ON_LOAD = /^(process\.exit|sys\.exit|os\._exit)\(0?\)/gm;

/** The reasons why checks that are not red still show nothing of `commit`. */
export async function doubtsOn(repo: Repo, commit: string, { runs, reds }: Checked, edits: Edit[]): Promise<string[]> {
  const checks = runs.filter(({ role }) => role === 'check');
  if (checks.length === 0 && reds.length === 0) return ['The project has no check that runs here.'];
  const doubts: string[] = [];
  for (const { command, result, exitCode } of runs) {
    if (result === 'unclear')
      doubts.push(`\`${command}\` fails on the base too, and its output does not tell whether it fails alike.`);
    const rest = result === 'excused' && exitCode !== 0 && (await unreachedIn(await openBase(repo, commit), command));
    if (rest) doubts.push(`\`${command}\` has failures that the base has too, so nothing shows that ${rest} passes.`);
  }
  if (checks.every(({ tests }) => !tests) && addsExit(edits, EXITS_ON_LOAD))
    doubts.push('The new code exits as it is loaded, and no check tells how many tests ran.');
  return doubts;
}
