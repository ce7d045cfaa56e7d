import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeNote } from '../home/note.js';
import type { Profile } from '../home/profile.js';
import { hostsOf } from '../jobs/hosts.js';
import { agentCaches, agentCachesMark, baseGoCache, setupCaches } from '../jobs/policy/caches.js';
import { mirror, mirrorAgain } from './mirror.js';
import { shared } from './steps.js';

/** Once a night, agents get a copy of the base's caches, so that they need neither its credentials nor a cold build. */
export const lendCaches = (profile: Profile): Promise<void> =>
  shared(profile, 'agent-caches', async () => {
    if (existsSync(agentCachesMark(profile)) || (await hostsOf(profile)).length > 0) return;
    await mkdir(setupCaches(profile), { recursive: true, mode: 0o700 });
    await mirrorAgain(setupCaches(profile), agentCaches(profile));
    if (existsSync(baseGoCache(profile))) await mirror(baseGoCache(profile), join(agentCaches(profile), 'go-build'));
    await writeNote(agentCachesMark(profile), true);
  });
