import { type Repo, tryGit } from './run.js';

export async function readConfig(repo: Repo, key: string): Promise<string | undefined> {
  return (await tryGit(repo, ['config', '--get', key])).stdout || undefined;
}

/** Origin's address as git uses it, then as it is written: `insteadOf` can expand a shorthand or name a mirror. */
export async function originUrls(repo: Repo): Promise<string[]> {
  const [used, written] = await Promise.all([
    tryGit(repo, ['remote', 'get-url', 'origin']),
    readConfig(repo, 'remote.origin.url'),
  ]);
  return written ? [used.stdout, written] : [];
}
