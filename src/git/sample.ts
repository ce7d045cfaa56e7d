import { git, type Repo } from './run.js';

/** Commits a folder's files as a new repository, with a bare origin. */
export async function makeSampleRepo(repo: Repo, origin: string): Promise<void> {
  const commands = [
    ['init', '--bare', '-b', 'main', origin],
    ['init', '-b', 'main'],
    ['config', 'user.name', 'Nightshift demo'],
    ['config', 'user.email', 'demo@nightshift.invalid'],
    ['config', 'commit.gpgSign', 'false'],
    ['add', '-A'],
    ['commit', '-m', 'chore: start the sample'],
    ['remote', 'add', 'origin', origin],
    ['push', '-u', 'origin', 'main'],
  ];
  for (const args of commands) await git(repo, args);
}
