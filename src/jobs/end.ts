import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { NightPlace } from '../home/paths.js';
import { hangUp, reachRunner } from './control.js';
import { endedMark, jobFiles } from './folder.js';
import { checkId, jobIds, jobsDir, readClaim } from './stored.js';
import { sweep } from './sweep.js';

const STUCK_RUNNER_MS = 5000;

/** Kills the night's jobs whose id starts with `idPrefix`, and keeps any more of them from starting. */
export async function endJobs(place: NightPlace, idPrefix: string): Promise<void> {
  // A runner claims its job and then looks for this mark, so one of us always sees the other.
  const mark = endedMark(jobsDir(place), checkId(idPrefix));
  await mkdir(dirname(mark), { recursive: true, mode: 0o700 });
  await writeFile(mark, '');
  const folders = (await jobIds(place, idPrefix)).map((id) => join(jobsDir(place), id));
  await Promise.all(folders.filter(isUnfinished).map(endJob));
}

const isUnfinished = (folder: string): boolean => !existsSync(jobFiles(folder).result);

async function endJob(folder: string): Promise<void> {
  const claim = readClaim(folder);
  if (!claim) return;
  const runner = await reachRunner(claim);
  runner?.setTimeout(STUCK_RUNNER_MS, () => runner.destroy()).write('end');
  await hangUp(runner);
  if (isUnfinished(folder)) sweep(claim.temp);
}
