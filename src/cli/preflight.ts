import type { StartOptions } from '../client/opening.js';
import { renderVerdicts } from '../report/terminal.js';
import { type Options, say, show } from './output.js';

/** Refusals are left out here, since the command ends on them. */
export const showingPreflight = (options: Options): StartOptions => ({
  progress: say,
  onPreflight: (verdicts) => show(options, renderVerdicts(verdicts.filter(({ verdict }) => verdict !== 'refuse'))),
});
