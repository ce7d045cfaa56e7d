import type { GitHub } from '../forge/github/connect.js';
import { parseRemote } from '../forge/github/locate.js';
import { originUrls } from '../git/run.js';
import type { Profile } from '../home/profile.js';
import { sayVerdicts } from './output.js';

/** A client, if the repository is on GitHub. Only then is Octokit loaded. */
export async function findGitHub(profile: Profile): Promise<GitHub | undefined> {
  if (!profile.settings.github.repo && !(await originUrls(profile)).some(parseRemote)) return undefined;
  const [{ probeGitHub }, { connect }] = await Promise.all([
    import('../preflight/github.js'),
    import('../forge/github/connect.js'),
  ]);
  const { github, verdicts } = await probeGitHub(profile);
  await sayVerdicts(verdicts.filter(({ verdict }) => verdict !== 'ok'));
  return github && connect(github);
}
