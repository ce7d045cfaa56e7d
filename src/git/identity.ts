import type { Origin } from './remote.js';
import { askGit, type Repo, tryGit } from './run.js';
import { complaint, unattendedGit } from './unattended.js';

/** Whether the user named themselves. Git's guess from the login and the host name would publish both. */
export async function hasIdentity(repo: Repo): Promise<boolean> {
  const answers = await Promise.all(
    ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((who) =>
      tryGit(repo, ['-c', 'user.useConfigOnly=true', 'var', who]),
    ),
  );
  return answers.every(({ exitCode }) => exitCode === 0);
}

export async function wantsSigning(repo: Repo): Promise<boolean> {
  return (await askGit(repo, ['config', '--type=bool', 'commit.gpgSign'])) === 'true';
}

/** Signs a commit that no ref names. Gives why when that failed. */
export async function trySigning(repo: Repo, base: string, author: Origin['author']): Promise<string | undefined> {
  const identity = author ? ['-c', `user.name=${author.name}`, '-c', `user.email=${author.email}`] : [];
  const args = [...identity, 'commit-tree', '-S', '-m', 'Try signing', `${base}^{tree}`];
  // A dialog that the user answers at bedtime would prove nothing about the night.
  const { exitCode, stderr } = await unattendedGit(repo, args, 4000, {
    DISPLAY: undefined,
    WAYLAND_DISPLAY: undefined,
  });
  return exitCode === 0 ? undefined : complaint(stderr);
}
