import { type Repo, tryGit } from './run.js';

/** The text files at or below these paths that hold a string, ignored files and links aside. */
export async function filesHolding(repo: Repo, text: string, paths: string[]): Promise<string[]> {
  const flags = ['--untracked', '--files-with-matches', '-I', '-z', '--fixed-strings', '-e', text];
  const { stdout } = await tryGit(repo, ['--literal-pathspecs', 'grep', ...flags, '--', ...paths]);
  return stdout.split('\0').filter(Boolean);
}
