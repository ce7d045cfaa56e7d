import type { CheckRun, Outlook } from '../domain/evidence.js';
import { lines, present } from './markdown.js';
import { oneLine, plain } from './text.js';

/** The best evidence that tonight can give, and the cure if that is `unverified`. */
export const outlookLine = ({ text, cure }: Outlook): string => oneLine(present([text, cure]).join(' '));

/** What a run that failed on the base printed, set off as a quotation, and where its log is. */
export const outputOf = ({ output, log }: CheckRun): string =>
  lines([output && plain(output).replace(/^/gm, '| '), log && `Log: ${oneLine(log)}`]);
