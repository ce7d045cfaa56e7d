import { randomUUID } from 'node:crypto';
import { mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { Refusal } from '../domain/refusal.js';
import { ifExists, namesIn } from '../home/files.js';
import { identify, identitySchema, isAlive } from '../home/identity.js';
import type { Profile } from '../home/profile.js';
import { interruptible } from '../jobs/interrupt.js';

const PATIENCE_MS = 2000;

const holderSchema = z.object({ command: z.string(), process: identitySchema, since: z.number() });
type Holder = z.infer<typeof holderSchema>;

/**
 * Runs one of the morning's commands alone in its repository, from whichever checkout. A claim names its process, so
 * that of a killed command is void at once, and that of a suspended one never expires.
 */
export async function withMorningLock<T>(profile: Profile, command: string, action: () => Promise<T>): Promise<T> {
  const folder = join(profile.gitDir, 'nightshift-locks');
  const claim = randomUUID();
  const release = () => rm(join(folder, claim), { force: true });
  const take = async (): Promise<void> => {
    await mkdir(folder, { recursive: true });
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(20 + Math.random() * 100)) {
      // Each claims and then looks, so of two at once at least one sees the other.
      await symlink(
        JSON.stringify({ command, process: identify(process.pid), since: Date.now() }),
        join(folder, claim),
      );
      const rival = await findRival(folder, claim);
      if (!rival) return;
      await release();
      if (Date.now() > deadline)
        throw new Refusal(
          `\`nightshift ${rival.command}\` is running in this repository, as process ${rival.process.pid}.`,
          'Run this again when that has ended.',
        );
    }
  };
  return interruptible(() => take().then(action), { release });
}

/** The oldest live claim, since the others only wait for it too. */
async function findRival(folder: string, own: string): Promise<Holder | undefined> {
  const rivals: Holder[] = [];
  for (const name of (await namesIn(folder)).filter((name) => name !== own)) {
    const text = await ifExists(readlink(join(folder, name)));
    if (text === undefined) continue;
    const holder = holderSchema.parse(JSON.parse(text));
    if (isAlive(holder.process)) rivals.push(holder);
    else await rm(join(folder, name), { force: true });
  }
  return rivals.sort((a, b) => a.since - b.since)[0];
}
