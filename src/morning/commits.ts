import { writeCommit } from '../git/commit.js';
import { messagesBeyond } from '../git/history.js';
import type { Entry, Landing } from './landing.js';

export async function mergeCommit(
  { profile, identity }: Landing,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  return (await writeCommit(profile, identity, { tree, parents, message })).commit;
}

/** A task's work as one commit on the base. It keeps the trailers, by which later nights know that the task has merged. */
export async function squashCommit(landing: Landing, { head, task, pull }: Entry, tree: string): Promise<string> {
  const { profile, base, merged } = landing;
  const messages = await messagesBeyond(profile, head, [base, ...merged]);
  // The message is an argument, which has a limit. The last trailers are the ones that count.
  return mergeCommit(landing, tree, [base], `${pull?.title ?? task.title}\n\n${messages.slice(-30_000).trim()}`);
}
