import { ok, refuse, refuses, type Verdict, warn } from '../domain/verdict.js';
import { type Branches, localBranches } from '../git/branches.js';
import { hasIdentity, trySigning, wantsSigning } from '../git/identity.js';
import { type Origin, tryPush } from '../git/remote.js';
import { readConfig } from '../git/run.js';
import type { Profile } from '../home/profile.js';
import { probeBase, pushCommand } from './base.js';

export const OUR_IDENTITY = { name: 'Nightshift', email: 'nightshift@noreply.invalid' };

/** Where tasks start, whether they are pushed, and how they are committed. `origin` is absent when it refuses. */
export async function probeRepository(profile: Profile): Promise<{ verdicts: Verdict[]; origin?: Origin }> {
  const [local, url, named] = await Promise.all([
    localBranches(profile),
    readConfig(profile, 'remote.origin.url'),
    hasIdentity(profile),
  ]);
  const remote = url !== undefined;
  const { base, origin, verdicts: found } = await probeBase(profile, local, remote);
  if (!base) return { verdicts: found };
  const author = named ? undefined : OUR_IDENTITY;
  const [pushing, signing] = await Promise.all([
    probePush(profile, base, remote, origin),
    probeSigning(profile, base, author),
  ]);
  const verdicts = [
    ...found,
    local.commits.has('nightshift') &&
      refuse(
        'A branch named nightshift keeps git from making the nightshift/* branches.',
        'Run: git branch -m nightshift nightshift-old',
      ),
    pushing,
    author &&
      warn(
        `Git has no identity here, so commits are made as ${author.name} <${author.email}>.`,
        'Run: git config --global user.name "Your Name" && git config --global user.email you@example.com',
      ),
    signing,
  ].filter((verdict) => typeof verdict === 'object');
  if (refuses(verdicts)) return { verdicts };
  const push = profile.choices.push && pushing?.verdict === 'ok';
  return { verdicts, origin: { base, remote, push, author, sign: signing?.verdict === 'ok' } };
}

async function probePush(
  profile: Profile,
  { branch, commit }: Origin['base'],
  remote: boolean,
  origin: Branches | undefined,
): Promise<Verdict | undefined> {
  if (!profile.choices.push) return ok('Branches stay local, as --no-push asks.');
  if (!remote)
    return warn('There is no remote named origin, so branches stay local.', 'Run: git remote add origin URL');
  if (!origin) return undefined;
  if (origin.commits.has('nightshift')) {
    return refuse(
      'Origin has a branch named nightshift, so it cannot take the nightshift/* branches.',
      'Rename that branch on origin, or start with --no-push.',
    );
  }
  // A push would publish the base's commits too, and no PR could target it.
  if (!origin.commits.has(branch)) {
    return warn(`${branch} is not on origin, so branches stay local.`, `Run: ${pushCommand(branch)}`);
  }
  // Origin answered a moment ago, so a dropped connection now says nothing of the night.
  const push = await tryPush(profile, commit, 20_000).catch(() => undefined);
  if (!push || push.pushed) return ok('Branches are pushed to origin.');
  return warn(
    `Origin takes no push from here, so branches stay local: ${push.reason}`,
    'Get write access that works without a prompt, or point origin at your fork.',
  );
}

async function probeSigning(
  profile: Profile,
  base: Origin['base'],
  author: Origin['author'],
): Promise<Verdict | undefined> {
  if (!(await wantsSigning(profile))) return undefined;
  const failure = await trySigning(profile, base.commit, author);
  if (failure === undefined) return ok('Commits are signed.');
  return warn(
    `Commits are unsigned, since signing does not work without a prompt: ${failure}`,
    'Unlock your signing key in its agent for the whole night.',
  );
}
