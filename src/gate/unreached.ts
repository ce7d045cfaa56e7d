import type { Base } from '../boundary/base.js';
import { Scope } from '../shell/scope.js';
import { GAPS, ROOT } from '../shell/values.js';
import { adjust } from './runners/adjust.js';
import { firstUnreached, stepsOf } from './runners/steps.js';

/**
 * What a check, as the gate runs it, may have left out when its tests failed, as `b` in `a && b`, also behind package
 * scripts, make and shell scripts. Nothing if those tests are its last command and run to their end.
 */
export async function unreachedIn(files: Base, written: string): Promise<string | undefined> {
  const { command } = await adjust(files, written);
  const found = firstUnreached(await stepsOf({ files, depth: 0, caller: written }, command, Scope.start()));
  if (!found) return undefined;
  const shown = found.step.text.replace(GAPS, '…').replaceAll(`${ROOT}/`, '').slice(0, 200);
  const quoted = shown === '…' ? 'a command that it works out as it runs' : `\`${shown}\``;
  return found.partly ? `the rest of ${quoted}` : quoted;
}
