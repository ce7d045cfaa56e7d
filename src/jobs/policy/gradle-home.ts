import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { mirror } from '../../home/mirror.js';
import { readNote, writeNote } from '../../home/note.js';
import { nightDir } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import { remove } from '../../home/remove.js';
import { jobFiles } from '../folder.js';
import { jobsDir } from '../stored.js';

// Gradle asks for a lock over loopback, which jobs do not share. So agents that run at once cannot share its home.

export const gradleHomeOf = (slot: number): string => `gradle-${slot}`;

const inTurn = pLimit(1);

/**
 * For an agent's job outside an implementer's slot, such as a review: the name of a home in `caches` that no other job is using.
 * A new one is a copy of `original`.
 */
export const lendGradleHome = (profile: Profile, id: string, original: string, caches: string): Promise<string> =>
  inTurn(async () => {
    const file = join(nightDir(profile), 'gradle-homes.json');
    const holders = (await readNote(file, z.array(z.string()))) ?? [];
    const hasEnded = (holder: string): boolean => existsSync(jobFiles(join(jobsDir(profile), holder)).result);
    const known = holders.includes(id) ? holders.indexOf(id) : holders.findIndex(hasEnded);
    const index = known < 0 ? holders.length : known;
    const name = index === 0 ? gradleHomeOf(0) : `${gradleHomeOf(0)}-${index}`;
    if (known < 0 && index > 0) {
      // Made aside, since a running agent could put a link where it goes.
      const draft = `${caches}.${name}`;
      await mirror(original, draft);
      await remove(join(caches, name));
      await rename(draft, join(caches, name));
    }
    holders[index] = id;
    await writeNote(file, holders);
    return name;
  });
