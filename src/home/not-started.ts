import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { ifExists } from './files.js';
import { recordsDir } from './paths.js';

/** Leaves word, beside the logs, of a scheduled night that did not start and so has no log. */
export const writeNotStarted = (repo: string, text: string): Promise<void> => writeFile(fileOf(repo), `${text}\n`);

/** That word, unless a night has started since. */
export async function readNotStarted(repo: string, lastStart?: string): Promise<string | undefined> {
  const stats = await ifExists(stat(fileOf(repo)));
  if (!stats || (lastStart && Date.parse(lastStart) > stats.mtimeMs)) return undefined;
  return (await readFile(fileOf(repo), 'utf8')).trim();
}

const fileOf = (repo: string): string => join(recordsDir(repo), 'NOT-STARTED.txt');
