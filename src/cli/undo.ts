import { openProfile } from '../home/open.js';
import { undo as undoTask } from '../morning/undo.js';
import { terminalUser } from './ask.js';
import { findGitHub } from './backlog-github.js';
import { type Options, print } from './output.js';
import { refreshPage } from './report.js';

export async function undo(name: string, options: Options & { yes?: boolean }): Promise<void> {
  const profile = await openProfile({ repo: options.repo, env: process.env });
  const undone = await undoTask(profile, name, await findGitHub(profile), terminalUser(options));
  const differ = new Set(undone.deleted.map(({ commit }) => commit)).size > 1;
  const backs = new Set(
    undone.deleted.map(({ branch, commit, where }) =>
      differ && where === 'origin'
        ? `To get back what origin had: git branch ${branch}-origin ${commit}`
        : `To get its work back: git branch ${branch} ${commit}`,
    ),
  );
  const stacked = undone.stacked.map(
    ({ number, slug }) => `Task ${number} (${slug}) is stacked on it, and still holds its commits.`,
  );
  print(options, undone, [`Task ${undone.task} is undone.`, ...backs, ...stacked].join('\n'));
  await refreshPage(options);
}
