import { join } from 'node:path';
import { z } from 'zod';
import { digest } from '../../home/digest.js';
import { readNote, writeNote } from '../../home/note.js';
import { privateTemp } from '../../home/private-temp.js';
import type { Certificate } from '../launch.js';

const DAY_MS = 86_400_000;
const VALID_DAYS = 90;
// More than the longest limit on a job's time.
const MIN_DAYS_LEFT = 30;

const storedSchema = z.object({ authority: z.string(), cert: z.string(), key: z.string(), madeAt: z.number() });

/** What the proxy shows a job in the registries' place. Keys are slow to make, so it is kept, where no job can read. */
export async function certificateFor(names: string[]): Promise<Certificate> {
  const file = join(privateTemp(), `certificate-${digest(names.toSorted())}.json`);
  const stored = await readNote(file, storedSchema);
  const now = Date.now();
  if (stored && stored.madeAt <= now && now < stored.madeAt + (VALID_DAYS - MIN_DAYS_LEFT) * DAY_MS) return stored;
  const { issue } = await import('./issue.js');
  const made = await issue(names, { notBefore: new Date(now - DAY_MS), notAfter: new Date(now + VALID_DAYS * DAY_MS) });
  await writeNote(file, { ...made, madeAt: now });
  return made;
}
