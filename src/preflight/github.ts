import { messageOf, Refusal } from '../domain/refusal.js';
import { ok, type Verdict, warn } from '../domain/verdict.js';
import { connect, type GitHubRepo } from '../forge/github/connect.js';
import { optional } from '../forge/github/errors.js';
import {
  type Address,
  apiUrlOf,
  hostOf,
  isCloud,
  parseRemote,
  tokenFromEnv,
  tokenFromGh,
} from '../forge/github/locate.js';
import { readLogin, readRepository, sameName } from '../forge/github/repository.js';
import { originUrls } from '../git/run.js';
import { proxyOf } from '../home/fetch.js';
import type { Profile } from '../home/profile.js';

/** Finds the repository on GitHub and a token for it. It never refuses: a night works without GitHub. */
export async function probeGitHub(profile: Profile): Promise<{ verdicts: Verdict[]; github?: GitHubRepo }> {
  const urls = await originUrls(profile);
  const origin = urls.map(parseRemote).find(Boolean);
  try {
    return await confirm(await locate(profile, origin), origin);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The repository's probe says that there is no origin.
    if (urls.length === 0 && !profile.settings.github.repo) return { verdicts: [] };
    return { verdicts: [warn(`No PR is opened and no issue is read. ${error.message}`, error.repair)] };
  }
}

async function locate({ settings, env }: Profile, origin: Address | undefined): Promise<GitHubRepo> {
  const [owner = origin?.owner, name = origin?.name] = settings.github.repo?.split('/') ?? [];
  if (!owner || !name) {
    throw new Refusal('Origin is not a GitHub repository.', 'If there is one, set github.repo in nightshift.yaml.');
  }
  const apiUrl = settings.github.apiUrl ?? apiUrlOf(origin?.host ?? 'github.com');
  const host = hostOf(apiUrl);
  // Any other host may be GitLab, or anyone's: only a login made for that very host goes there.
  const known = settings.github.apiUrl !== undefined || isCloud(host) || sameName(host, env.GH_HOST);
  const token = (known && tokenFromEnv(host, env)) || (await tokenFromGh(host, env));
  const logIn = `gh auth login${host === 'github.com' ? '' : ` --hostname ${host}`}`;
  if (token) return { apiUrl, owner, name, token, proxy: proxyOf(env) };
  if (known) throw new Refusal(`There is no GitHub token for ${host}.`, `Set GH_TOKEN, or run: ${logIn}`);
  throw new Refusal(
    `Origin's host ${host} is not known to be GitHub.`,
    `If it is, set github.apiUrl in nightshift.yaml, or run: ${logIn}`,
  );
}

async function confirm(repo: GitHubRepo, origin?: Address): Promise<{ verdicts: Verdict[]; github: GitHubRepo }> {
  const github = connect(repo, 15_000);
  const asked = `${repo.owner}/${repo.name}`;
  const pushedTo = origin && !sameName(asked, `${origin.owner}/${origin.name}`) ? origin : undefined;
  try {
    const [found, login, other] = await Promise.all([
      readRepository(github, github.at),
      readLogin(github),
      pushedTo && optional(readRepository(github, { owner: pushedTo.owner, repo: pushedTo.name })),
    ]);
    // A renamed repository still answers to its old name, but the filter that finds a branch's PR does not.
    const fullName = found.full_name ?? asked;
    if (found.archived) throw new Refusal(`${fullName} is archived.`, 'Unarchive it, or set github.repo to another.');
    const fork = other?.parent && other.full_name && other.full_name !== fullName ? split(other.full_name) : undefined;
    const verdicts = [ok(`PRs and issues are in ${fullName}${login ? `, as ${login}` : ''}.`)];
    if (fork) {
      verdicts.push(ok(`Origin is the fork ${other?.full_name}, so stacked PRs target the default branch.`));
    } else if (found.parent) {
      verdicts.push(ok(`It is a fork. For PRs upstream, set github.repo to ${found.parent.full_name}.`));
    }
    return { verdicts, github: { ...repo, ...split(fullName), login, fork } };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    // An outage at bedtime should not cost the morning its PRs.
    const text = `${messageOf(error)}. PRs are opened once it answers.`;
    const fork = pushedTo && { owner: pushedTo.owner, name: pushedTo.name };
    return { verdicts: [warn(text, `Check the network and ${repo.apiUrl}.`)], github: { ...repo, fork } };
  }
}

function split(fullName: string): { owner: string; name: string } {
  const [owner = '', name = ''] = fullName.split('/');
  return { owner, name };
}
