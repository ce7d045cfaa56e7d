import { askGit, git, type Repo } from './run.js';

export async function readConfig(repo: Repo, key: string): Promise<string | undefined> {
  return (await askGit(repo, ['config', '--get', key])) || undefined;
}

/** Origin's address as git uses it, then as it is written: `insteadOf` can expand a shorthand or name a mirror. */
export async function originUrls(repo: Repo): Promise<string[]> {
  const written = await readConfig(repo, 'remote.origin.url');
  return written ? [await git(repo, ['remote', 'get-url', 'origin']), written] : [];
}
