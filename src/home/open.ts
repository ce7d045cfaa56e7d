import { randomBytes } from 'node:crypto';
import type { z } from 'zod';
import type { choicesSchema } from '../domain/settings.js';
import { locateRepo } from '../git/locate.js';
import { refuseOldGit } from '../git/version.js';
import { reattachTaskWorktrees, repositoryId, worktreesFolderOf } from './checkouts.js';
import { type Env, homeDir } from './paths.js';
import { makeProfile, type Profile } from './profile.js';
import { type Overrides, readSettings } from './settings.js';

export interface NightRequest {
  /** Any folder of the checkout. */
  repo: string;
  env: Env;
  overrides?: Overrides;
  choices?: z.input<typeof choicesSchema>;
}

/** The profile of a new night. Nothing is written, but for the links of worktrees whose repository has moved. */
export async function openProfile({ repo: folder, env, overrides, choices = {} }: NightRequest): Promise<Profile> {
  await refuseOldGit(env);
  const checkout = await locateRepo(folder, env);
  const { repo, gitDir } = checkout;
  await reattachTaskWorktrees(checkout);
  return makeProfile({
    home: homeDir(env),
    repoId: repositoryId(checkout),
    nightId: `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}-${randomBytes(3).toString('hex')}`,
    repo,
    gitDir,
    worktrees: await worktreesFolderOf(checkout),
    env: Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined)),
    written: await readSettings({ repo, env }, overrides),
    choices,
  });
}
