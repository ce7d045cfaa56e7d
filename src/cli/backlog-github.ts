import { originUrls } from '../git/config.js';
import type { GitHub } from '../github/connect.js';
import { parseRemote } from '../github/locate.js';
import type { Profile } from '../home/profile.js';
import { renderVerdicts } from '../report/terminal.js';
import { say } from './output.js';

/** A client, if the repository is on GitHub. Only then is Octokit loaded. */
export async function findGitHub(profile: Profile): Promise<GitHub | undefined> {
  if (!profile.settings.github.repo && !(await originUrls(profile)).some(parseRemote)) return undefined;
  const [{ probeGitHub }, { connect }] = await Promise.all([
    import('../preflight/github.js'),
    import('../github/connect.js'),
  ]);
  const { github, verdicts } = await probeGitHub(profile);
  const warnings = verdicts.filter(({ verdict }) => verdict !== 'ok');
  if (warnings.length > 0) say(renderVerdicts(warnings));
  return github && connect(github);
}
