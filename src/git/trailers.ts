import { type CommitMarker, readTrailers, TRAILERS } from '../domain/markers.js';
import { git, type Repo } from './run.js';

export interface NightBranch {
  branch: string;
  head: string;
  /** Its latest marker, unless all its marked commits are in the base. */
  marker?: CommitMarker;
}

export interface MarkedCommit {
  id: string;
  /** Newest first: a squash keeps those of several commits. */
  markers: CommitMarker[];
}

/** The markers in a commit's history, newest first. */
export const markersIn = (repo: Repo, commit: string): Promise<CommitMarker[]> => markers(repo, [commit]);

/** Every `nightshift/*` branch, here or on origin. Where there are both, the local one. */
export async function nightBranches(repo: Repo, base: string): Promise<NightBranch[]> {
  const places = ['refs/heads/nightshift/', 'refs/remotes/origin/nightshift/'];
  const refs = await git(repo, ['for-each-ref', '--format=%(objectname) %(refname)', ...places]);
  const branches = new Map<string, NightBranch>();
  for (const [, head = '', branch = ''] of refs.matchAll(/^(\w+) refs\/(?:heads|remotes\/origin)\/(.+)$/gm)) {
    if (branches.has(branch)) continue;
    const [marker] = await markers(repo, ['--first-parent', '--max-count=1', head, `^${base}`]);
    branches.set(branch, { branch, head, marker });
  }
  return [...branches.values()];
}

const markers = async (repo: Repo, revisions: string[]): Promise<CommitMarker[]> =>
  (await markedCommits(repo, revisions)).flatMap((commit) => commit.markers);

/** The commits among some revisions that carry a task's trailers, newest first. */
export async function markedCommits(repo: Repo, revisions: string[]): Promise<MarkedCommit[]> {
  const flags = [
    '-z',
    '--format=%H%n%B',
    '--date-order',
    '--no-show-signature',
    '--encoding=UTF-8',
    '--fixed-strings',
    `--grep=${TRAILERS.key}: `,
  ];
  const log = await git(repo, ['log', ...flags, ...revisions, '--']);
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => ({ id: entry.slice(0, entry.indexOf('\n')), markers: readTrailers(entry).reverse() }));
}
