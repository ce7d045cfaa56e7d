import { messageOf } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { refuse, type Verdict } from '../domain/verdict.js';
import { tryWorktree } from '../git/trial.js';
import { complaint } from '../git/unattended.js';
import type { Profile } from '../home/profile.js';

/** Refuses where no task could get a worktree, or have its work read from one. */
export async function probeWorktree(profile: Profile, base: string): Promise<Verdict[]> {
  try {
    await tryWorktree(profile, base);
    return [];
  } catch (error) {
    return [verdictOf(profile, error as NodeJS.ErrnoException)];
  }
}

function verdictOf({ worktrees, gitDir }: Profile, error: NodeJS.ErrnoException): Verdict {
  const { code = '', path = '' } = error;
  const folder = path.startsWith(`${gitDir}/`) ? gitDir : worktrees;
  const text = `${folder} cannot be written, and the tasks' worktrees need it.`;
  if (code === 'EROFS') return refuse(text, 'Mount a writable folder there, or clone the repository somewhere else.');
  if (code === 'EACCES' || code === 'EPERM') {
    const word = shellWord(folder);
    return refuse(text, `Run: sudo mkdir -p ${word} && sudo chown -R "$(id -un)" ${word}`);
  }
  if (code === 'EEXIST' || code === 'ENOTDIR')
    return refuse(`${folder} is not a folder, and the tasks' worktrees go there.`, 'Move it away.');
  return refuse(
    `A trial worktree failed, so every task would: ${complaint(messageOf(error))}`,
    'Put that right. Each filter that .gitattributes names must work in a new worktree, without a prompt.',
  );
}
