import type { Origin } from '../git/remote.js';
import type { GitHub } from '../github/connect.js';
import type { Method } from '../github/merge-rules.js';
import type { NightPull } from '../github/pulls.js';
import type { Profile } from '../home/profile.js';
import type { Held } from './held.js';
import type { User } from './user.js';

export interface LandRequest {
  names: string[];
  github?: GitHub;
  method?: Method;
  /** How long one PR's checks, or its turn in the merge queue, may take. */
  timeoutMs: number;
}

/** A task that is to be merged. */
export interface Entry extends Held {
  pull?: NightPull;
  /** Its branch's commit, when last looked at. */
  head: string;
}

/** One run of `land`. */
export interface Landing {
  profile: Profile;
  user: User;
  /** The default branch, and its commit when last looked at. */
  branch: string;
  base: string;
  /** What is still to merge, in order. */
  queue: Entry[];
  /** The heads of what has merged. After a squash or a rebase, the base does not have them in its history. */
  merged: string[];
  /** What the last rehearsal holds for: the base's tree and the queue's heads. */
  rehearsed?: { tree: string; heads: string[]; result: 'green' | 'unchecked' };
  identity: Pick<Origin, 'author' | 'sign'>;
}

/** Where the merging is done: on GitHub, or in the checkout. */
export interface Venue {
  /** How it merges, for the question to the user. */
  how: string;
  /** Merges the first of the queue, or throws. Gives the tree that the base should then have. */
  mergeNext(entry: Entry): Promise<string>;
  /** Brings `base` and the queue's heads up to date. */
  look(): Promise<void>;
}
