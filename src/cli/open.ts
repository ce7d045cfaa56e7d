import { preview } from '../client/preview.js';
import { shellWord } from '../domain/shell-word.js';
import { openTask } from '../morning/open.js';
import { terminalUser } from './ask.js';
import { type Options, print } from './output.js';

export async function open(name: string, options: Options): Promise<void> {
  const opened = await preview({ repo: options.repo, env: process.env }, (profile) =>
    openTask(profile, name, terminalUser({})),
  );
  const { worktree, branch, resume } = opened;
  const command = [['cd', worktree], ...(resume ? [resume] : [])]
    .map((words) => words.map(shellWord).join(' '))
    .join(' && ');
  const lead = resume
    ? "To resume its agent's conversation, outside the sandbox:"
    : 'It has no conversation to resume.';
  print(options, opened, `${branch} is checked out in ${worktree}\n${lead}\n  ${command}`);
}
