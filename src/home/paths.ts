import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

export type Env = Record<string, string | undefined>;

/** Enough to find a night's folder. */
export interface NightPlace {
  home: string;
  repoId: string;
  nightId: string;
}

/** A file that ships in our package, such as `dist/worker.js`. */
export const packageFile = (...path: string[]): string =>
  join(dirname(createRequire(import.meta.url).resolve('nightshift/package.json')), ...path);

export const userHome = (env: Env): string => env.HOME || homedir();

/** A path that may start with `~`. */
export const withHome = ({ env }: { env: Env }, path: string): string =>
  path.replace(/^~(?=\/|$)/, () => userHome(env));

/** Our state: the service, profiles, jobs and caches. */
export const homeDir = (env: Env): string =>
  resolve(env.NIGHTSHIFT_HOME || join(env.XDG_STATE_HOME || join(userHome(env), '.local', 'state'), 'nightshift'));

/** A readable name for a path that no other path has. */
export const repoIdOf = (repo: string, owner = ''): string =>
  `${basename(repo)
    .replace(/[^\w-]+/g, '-')
    .replace(/^-/, '')
    .slice(0, 30)}-${createHash('sha256')
    .update(owner + repo)
    .digest('hex')
    .slice(0, 8)}`;

/** What outlives a night: caches and the gate's checkouts. */
export const repoDir = ({ home, repoId }: Omit<NightPlace, 'nightId'>): string => join(home, 'repos', repoId);

export const nightDir = (place: NightPlace): string => join(repoDir(place), 'nights', place.nightId);

export type CheckoutPlace = NightPlace & { worktrees: string };

/** Beside the worktrees, under a name that no task's can have. */
export const gateBesideWorktrees = (worktrees: string): string => join(worktrees, '_gate');

/**
 * Where a night's checkouts go if the state folder lies in a hidden folder, as it does by default. Static file servers,
 * globs and watchers pass over any path with a part that starts with a dot, so tests would fail there.
 */
export const visibleCheckouts = (place: CheckoutPlace): string | undefined =>
  place.home.includes('/.') ? join(gateBesideWorktrees(place.worktrees), place.nightId) : undefined;

/** The throw-away checkouts of reviewers and the planner. */
export const copiesDir = (place: CheckoutPlace): string => join(visibleCheckouts(place) ?? nightDir(place), 'copies');

export const baselineCheckout = (place: CheckoutPlace, id: string): string =>
  join(visibleCheckouts(place) ?? join(nightDir(place), 'gate'), `${id}.tree`);

/** The nights' records. They are in the git folder, where no `git clean` reaches and every worktree finds them. */
export const storeDir = ({ gitDir }: { gitDir: string }): string => join(gitDir, 'nightshift');

/** The logs and pages, and a copy of each record. */
export const recordsDir = (repo: string): string => join(repo, '.nightshift');

export const worktreesDir = (repo: string): string => join(dirname(repo), `${basename(repo)}.nightshift`);
