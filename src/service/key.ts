import { randomBytes, randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GIVE_KEY } from '../domain/keyless.js';
import { Refusal } from '../domain/refusal.js';
import { ifExists } from '../home/files.js';
import { type Env, homeDir } from '../home/paths.js';

const KEY_BYTES = 32;

/** The key that this home's payloads are encrypted with. It is made on first use. */
export async function ownKey(env: Env): Promise<Buffer> {
  const file = join(homeDir(env), 'key');
  const text = await ifExists(readFile(file, 'utf8'));
  if (text !== undefined) return parseKey(text, file, 'Delete it, and a new one is made. Give that to your guests.');
  await mkdir(homeDir(env), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}`;
  try {
    await writeFile(draft, `${randomBytes(KEY_BYTES).toString('hex')}\n`, { mode: 0o600, flush: true });
    await link(draft, file);
  } catch (error) {
    // Of several commands at once, the first one's key holds.
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
  return ownKey(env);
}

/** The key of the home whose nights a guest works for. */
export const guestKey = async (env: Env): Promise<Buffer> =>
  env.NIGHTSHIFT_KEY ? parseKey(env.NIGHTSHIFT_KEY, 'NIGHTSHIFT_KEY', GIVE_KEY) : ownKey(env);

function parseKey(text: string, source: string, repair: string): Buffer {
  const key = Buffer.from(text.trim(), 'hex');
  if (key.length === KEY_BYTES && text.trim().length === 2 * KEY_BYTES) return key;
  throw new Refusal(`${source} does not hold a key, which is ${2 * KEY_BYTES} hexadecimal digits.`, repair);
}
