import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { Adapter } from './adapter.js';
import { jobHome, runLaunch } from './job-home.js';

export const RENEWAL_PROMPT = 'Reply with the one word: ok';

const DEADLINE_MS = 60_000;

/**
 * Has the CLI refresh its stored login, unless another run just did. A refresh token is good once, so this is the
 * only job that sees one, and one runs at a time across all nights.
 */
export async function renewLogin(
  profile: Profile,
  { id, kind, stale }: { id: string; kind: string; stale: string },
  open: () => Promise<Adapter>,
): Promise<Adapter> {
  const cwd = join(nightDir(profile), 'agent-homes', 'empty');
  await mkdir(cwd, { recursive: true, mode: 0o700 });
  const release = await lock(join(profile.home, `${kind}-login`), {
    realpath: false,
    // A job outlives a killed worker, so the lock must too.
    stale: DEADLINE_MS,
    retries: { retries: 3000, factor: 1, minTimeout: 200 },
    onCompromised: () => {},
  });
  try {
    const { renewal } = await open();
    // Outside the task's prefix, so that skipping the task cannot kill it between the refresh and the save.
    const frame = { id: `login.${id}`, cwd, readOnly: true, timeoutMs: DEADLINE_MS };
    if (renewal?.accessToken === stale) await runLaunch(profile, frame, renewal.launch(jobHome(profile, frame.id)));
    return await open();
  } finally {
    await release().catch(() => {});
  }
}
