import { join, relative } from 'node:path';
import { untrackedPaths } from '../git/checkout.js';
import { namesIn } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { readAgentFile } from './user-config.js';

/**
 * The user's checkout, from which alone their rules are taken. A task's worktree is never asked, so an agent cannot
 * have a file opened by naming it there.
 */
export interface Checkout {
  /** Absolute paths. A folder with no tracked file is one entry. */
  untracked: string[];
  /** Whether a worktree has its own copy of that path. */
  isTracked(path: string): boolean;
}

export async function readCheckout(profile: Profile): Promise<Checkout> {
  const { repo } = profile;
  const untracked = (await untrackedPaths(profile, repo)).map((path) => join(repo, path));
  return {
    untracked,
    isTracked: (path) => isWithin(path, repo) && !untracked.some((root) => isWithin(path, root)),
  };
}

/** Links for a job's folder `name`: the entries of some folders that no worktree has. The first of a name wins. */
export async function linksInto(name: string, folders: string[], checkout: Checkout): Promise<Record<string, string>> {
  const links: Record<string, string> = {};
  for (const folder of folders) {
    const paths = (await namesIn(folder)).map((entry) => join(folder, entry));
    for (const path of paths) if (!checkout.isTracked(path)) links[join(name, relative(folder, path))] ??= path;
  }
  return links;
}

/** The first of some files in a folder that holds any text. */
export async function firstInstructions(
  folder: string,
  names: string[],
): Promise<{ path: string; text: string } | undefined> {
  for (const path of names.map((name) => join(folder, name))) {
    const text = await readAgentFile(path);
    if (text.trim()) return { path, text };
  }
  return undefined;
}
