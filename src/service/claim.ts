import { mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { ifExists, namesIn } from '../home/files.js';
import { type Identity, identitySchema, isAlive } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { serviceFile } from './files.js';

/**
 * Makes a process the home's one supervisor, unless a live one exists. Claims are numbered links and only one process
 * can create the next, so a dead holder is replaced at once and a sleeping laptop never makes a live one look stale.
 */
export async function claim(env: Env, self: Identity): Promise<boolean> {
  await mkdir(serviceFile(env, 'claims'), { recursive: true, mode: 0o700 });
  const earlier = await claimNumbers(env);
  const last = Math.max(0, ...earlier);
  if (isAlive(await holderOf(env, last))) return false;
  try {
    await symlink(JSON.stringify(self), claimFile(env, last + 1));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
  // A slow process may have taken a number that was long since used and cleared.
  if (Math.max(...(await claimNumbers(env))) !== last + 1) return false;
  await Promise.all(earlier.map((number) => rm(claimFile(env, number), { force: true })));
  return true;
}

export async function liveSupervisor(env: Env): Promise<Identity | undefined> {
  const holder = await holderOf(env, Math.max(0, ...(await claimNumbers(env))));
  return isAlive(holder) ? holder : undefined;
}

const claimFile = (env: Env, number: number): string => serviceFile(env, 'claims', String(number));

const claimNumbers = async (env: Env): Promise<number[]> =>
  (await namesIn(serviceFile(env, 'claims'))).map(Number).filter(Number.isInteger);

async function holderOf(env: Env, number: number): Promise<Identity | undefined> {
  const text = await ifExists(readlink(claimFile(env, number)));
  return text === undefined ? undefined : identitySchema.parse(JSON.parse(text));
}
