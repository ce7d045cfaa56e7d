import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { digest } from '../home/digest.js';
import { ifPresent } from '../home/inside.js';
import { readNote, writeNote } from '../home/note.js';
import type { Profile } from '../home/profile.js';
import type { Ground } from '../project/ground.js';
import { plantSeed } from '../project/seed.js';

const stampSchema = z.object({ keys: z.array(z.string()), identity: z.string() });

/** Makes a checkout's dependencies and build outputs the ground's again. The stamp's own time says when they last were. */
export async function replant(profile: Profile, ground: Ground, dir: string): Promise<void> {
  const file = join(dir, '..', 'planted.json');
  const [stamp, written] = await Promise.all([readNote(file, stampSchema), ifPresent(file)]);
  if (stamp?.identity === (await identityOf(ground, dir)) && (await untouchedSince(file, dir, ground.roots))) return;
  for (const seed of ground.seeds)
    await plantSeed(profile, seed, dir, stamp?.keys.includes(seed.key) ? written?.mtimeMs : 0);
  await writeNote(file, { keys: ground.keys, identity: await identityOf(ground, dir) });
}

// Moving the folder above a root leaves no mark on the root's own time.
async function identityOf({ keys, roots }: Ground, dir: string): Promise<string> {
  return digest(keys, await Promise.all(roots.map(async (root) => (await ifPresent(join(dir, root)))?.ino)));
}

/** `find` walks several times faster than `mirror`, and does not hold up the worker meanwhile. */
async function untouchedSince(stamp: string, dir: string, roots: string[]): Promise<boolean> {
  const args = [...roots.map((root) => `./${root}`), '-cnewer', stamp, '-print', '-quit'];
  const { failed, stdout } = await execa('find', args, { cwd: dir, reject: false });
  return !failed && stdout === '';
}
