import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { NightRecord } from '../domain/record.js';
import { type Checkout, isPresent, isSameFolder, reattachTaskWorktrees, worktreesFolderOf } from './checkouts.js';
import { ifExists, namesIn } from './files.js';
import { openNights } from './open-nights.js';
import { type NightPlace, nightDir } from './paths.js';
import { loadProfile, type Profile, saveProfile } from './profile.js';

// A night has a profile from its start until it is closed, so a night with none is one that nothing runs.

/** Who runs an open night. With `original`, this repository is a copy, and the night is that of the one it was made from. */
export type Runner = { is: 'service'; profile: Profile } | { is: 'original' | 'nobody' };

/** Looks in the night's own state folder and in `home`. A night that has lost its checkout is given this one. */
export async function runnerOf(checkout: Checkout, record: NightRecord, home: string): Promise<Runner> {
  const places = await Promise.all([...new Set([record.home ?? home, home])].map((each) => placesOf(each, record.id)));
  const profiles = await profilesOf(places.flat());
  const ours = await Promise.all(profiles.map(({ gitDir }) => isSameFolder(gitDir, checkout.gitDir)));
  const profile = profiles.find((_, index) => ours[index]) ?? profiles.find((other) => !isPresent(other));
  if (!profile) return { is: profiles.length > 0 ? 'original' : 'nobody' };
  return { is: 'service', profile: isPresent(profile) ? profile : await moveNight(profile, checkout) };
}

/** The nights that a state folder runs, whatever their records say. */
export const runningNights = async (home: string): Promise<Profile[]> => profilesOf(await openNights(home));

/** A night's folders, which keep their repository's id of that time. A guest on the same machine has a second. */
export async function placesOf(home: string, nightId: string): Promise<NightPlace[]> {
  const places = (await namesIn(join(home, 'repos'))).map((repoId) => ({ home, repoId, nightId }));
  return places.filter((place) => existsSync(nightDir(place)));
}

export async function moveNight(profile: Profile, { repo, gitDir }: Checkout): Promise<Profile> {
  await reattachTaskWorktrees({ repo, gitDir });
  const moved = { ...profile, repo, gitDir, worktrees: await worktreesFolderOf({ repo, gitDir }) };
  await saveProfile(moved);
  return moved;
}

async function profilesOf(places: NightPlace[]): Promise<Profile[]> {
  const profiles = await Promise.all(places.map((place) => ifExists(loadProfile(place))));
  return profiles.filter((profile) => profile !== undefined);
}
