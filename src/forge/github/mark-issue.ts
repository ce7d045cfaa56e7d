import type { GitHub } from './connect.js';
import { refusedWith } from './errors.js';
import { fitBody } from './fit.js';
import { type IssueComment, listComments } from './issues.js';
import { writers } from './trust.js';

export type IssueState = { is: 'working' } | { is: 'parked'; comment: string } | { is: 'released' };

export const PARKED_LABEL = 'nightshift:parked';
const WORKING_LABEL = 'nightshift:working';
const MARKER = '<!-- nightshift:parked -->';

/** Shows on an issue what the night is doing with it. The comment is published as given. */
export async function markIssue(github: GitHub, number: number, state: IssueState): Promise<void> {
  if (state.is === 'parked') await upsertComment(github, number, fitBody(`${MARKER}\n\n${state.comment}`));
  if (state.is !== 'released') {
    const labels = [state.is === 'parked' ? PARKED_LABEL : WORKING_LABEL];
    await github.octokit.issues.addLabels({ ...github.at, issue_number: number, labels });
  }
  await removeLabel(github, number, state.is === 'working' ? PARKED_LABEL : WORKING_LABEL);
}

/** The token is often the user's own, so the author does not tell. A reply that quotes ours starts otherwise. */
export const isParkedComment = ({ body }: IssueComment): boolean => body.startsWith(MARKER);

async function upsertComment(github: GitHub, number: number, body: string): Promise<void> {
  const { octokit, at } = github;
  const ours = await findComment(github, number);
  if (!ours) await octokit.issues.createComment({ ...at, issue_number: number, body });
  else if (ours.body !== body) await octokit.issues.updateComment({ ...at, comment_id: ours.id, body });
}

// A stranger can copy the marker, and could rewrite whatever we put in their comment.
async function findComment(github: GitHub, number: number): Promise<IssueComment | undefined> {
  const canWrite = writers(github);
  for (const comment of (await listComments(github, number)).filter(isParkedComment)) {
    if ((!github.repo.login && comment.user?.type === 'Bot') || (await canWrite(comment.user?.login))) return comment;
  }
  return undefined;
}

async function removeLabel({ octokit, at }: GitHub, number: number, name: string): Promise<void> {
  try {
    await octokit.issues.removeLabel({ ...at, issue_number: number, name });
  } catch (error) {
    if (!refusedWith(error, 404)) throw error;
  }
}
