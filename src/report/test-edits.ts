import { weakenedLines } from '../domain/evidence.js';
import type { TaskRecord } from '../domain/record.js';
import { code, inline } from './escape.js';
import { bullets, type Maybe } from './markdown.js';
import { firstOf } from './words.js';

const ACCEPTED = {
  reviewer: 'The reviewer saw the edits, and agreed that the task calls for them.',
  standIn: 'The stand-in saw the edits, and agreed that the task calls for them. The reviewer has yet to.',
  user: 'The user who ran this night accepted the edits.',
};

/** What a PR says of the existing tests that it changes. */
export function testEditBlocks({ testEdits }: TaskRecord): Maybe[] {
  if (!testEdits) return [];
  const { files, weakened, reason, acceptedBy } = testEdits;
  return [
    files.length > 0 && `Edited: ${firstOf(files, 20, (file) => code(file)).join(', ')}.`,
    // A blocker lists those that nobody has accepted.
    acceptedBy && bullets(weakenedLines(weakened, 20).map((line) => inline(line, 4000))),
    reason && `The implementer's reason: ${inline(reason)}`,
    acceptedBy && ACCEPTED[acceptedBy],
  ];
}
