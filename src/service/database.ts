import { execFile } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import { copyFile, link, mkdir, readFile, realpath, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { writeFile } from 'atomically';
import { Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import { serviceFile } from './files.js';

export const databaseFile = (env: Env): string => serviceFile(env, 'temporal', 'nights.db');
export const pinnedProgram = (env: Env): string => serviceFile(env, 'temporal', 'temporal');
const versionFile = (env: Env): string => serviceFile(env, 'temporal', 'version');
const readyFile = (env: Env): string => serviceFile(env, 'temporal', 'ready');

/** A database counts once a server has answered from it. Until then it may be half made, and holds nothing. */
export const hasDatabase = (env: Env): boolean => existsSync(readyFile(env)) && existsSync(databaseFile(env));
export const markDatabaseReady = (env: Env): Promise<void> => writeFile(readyFile(env), '');

/** What a hidden server wrote is not encrypted, so its database is never served on ports that others can reach. */
export async function keepHidden(env: Env, isHidden: boolean): Promise<void> {
  const mark = serviceFile(env, 'temporal', 'hidden');
  if (isHidden) return writeFile(mark, '');
  if (!existsSync(mark)) return;
  throw new Refusal(
    "bwrap or socat no longer works, and without them other accounts could read your nights' histories.",
    `Run \`nightshift doctor\` for their repair, or delete ${dirname(mark)} to drop the histories (the nights' records stay).`,
  );
}

/** Temporal never migrates a SQLite file, so each database keeps the program that made it, whatever is installed later. */
export async function pinProgram(env: Env, offered: string | undefined): Promise<void> {
  const folder = serviceFile(env, 'temporal');
  const offeredVersion = async (): Promise<string | undefined> => offered && versionOf(env, offered);
  if (!hasDatabase(env)) {
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { mode: 0o700 });
    const version = await offeredVersion();
    if (!offered || !version) {
      throw new Refusal(
        `${offered ?? 'temporal'} does not run as the Temporal CLI.`,
        'Set NIGHTSHIFT_TEMPORAL_BIN to the path of a working one.',
      );
    }
    await Promise.all([keep(env, offered), writeFile(versionFile(env), version)]);
    return;
  }
  const made = await readFile(versionFile(env), 'utf8');
  if ((await versionOf(env, pinnedProgram(env))) === made) return;
  if (offered && (await offeredVersion()) === made) return keep(env, offered);
  throw new Refusal(
    `The database was made by ${made}, which is gone, and no other version can open it safely.`,
    `Set NIGHTSHIFT_TEMPORAL_BIN to that version, or delete ${folder} to start afresh (the nights' records stay).`,
  );
}

async function keep(env: Env, program: string): Promise<void> {
  const [source, pinned] = [await realpath(program), pinnedProgram(env)];
  await rm(pinned, { force: true });
  // The program is hundreds of megabytes, so it is copied only where it cannot be linked.
  await link(source, pinned).catch(() => copyFile(source, pinned, constants.COPYFILE_FICLONE));
}

const versionOf = (env: Env, program: string): Promise<string | undefined> =>
  promisify(execFile)(program, ['--version'], { env, timeout: 60_000 }).then(
    ({ stdout }) => /^temporal version .*/.exec(stdout)?.[0],
    () => undefined,
  );
