import { Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import { tryGit } from './run.js';

// The newest thing that we use is `merge-tree --write-tree`.
const [MAJOR, MINOR] = [2, 38];
export const OLDEST_GIT = `${MAJOR}.${MINOR}`;

const UPGRADE =
  process.platform === 'darwin'
    ? 'Run: brew install git'
    : 'Put a newer git first on PATH. On Ubuntu, run: sudo add-apt-repository ppa:git-core/ppa && sudo apt-get install git\nFor other systems, see https://git-scm.com/downloads/linux';

export async function refuseOldGit(env: Env): Promise<void> {
  const { exitCode, stdout, stderr } = await tryGit({ repo: '/', env }, ['version']);
  if (exitCode !== 0)
    throw new Refusal(`git could not be run: ${stderr}`, `Install git ${OLDEST_GIT} or later, on PATH.`);
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(stdout) ?? [];
  if (Number(major) < MAJOR || (Number(major) === MAJOR && Number(minor) < MINOR))
    throw new Refusal(`git ${version} is too old: Nightshift needs ${OLDEST_GIT} or later to try merges.`, UPGRADE);
}
