import { sizeOf } from '../git/commit.js';
import { commitsBeyond, existingCommits } from '../git/history.js';
import { mergeSeries } from '../git/series.js';
import { mergingPackages } from '../packages/merge.js';
import { present } from '../report/markdown.js';
import { ciOf } from '../report/merging.js';
import { plural, sizeOf as sizeInWords } from '../report/words.js';
import type { Entry, Landing } from './landing.js';

/** Shows what would land, measured on the commits that would, and throws unless the user agrees. */
export async function propose(landing: Landing, how: string, before: string[] = []): Promise<void> {
  const { profile, base, branch, queue, merged, behind, user } = landing;
  const heads = queue.map(({ head }) => head);
  const { trees } = await mergeSeries(profile, mergingPackages(profile, 'land'), base, heads, merged);
  const lines = [...before];
  if (behind) lines.push(`First bring ${branch} up to origin's, which is ${plural(behind, 'commit')} ahead`);
  for (const [at, entry] of queue.entries()) {
    const { task, without } = entry;
    const [from, to] = [trees[at], trees[at + 1]];
    const facts = present([
      `${task.number}. ${task.title}`,
      await evidenceOf(landing, entry),
      task.ci === 'red' && ciOf(task),
      task.reviewsPending && 'WITHOUT its pending reviews',
      from && to && sizeInWords({ ...task, size: await sizeOf(profile, from, to) }),
      without && `WITHOUT ${without}`,
      task.pr ?? task.branch,
    ]);
    lines.push(facts.join(' · '));
  }
  await user.confirm(lines, `Merge ${queue.length > 1 ? 'these, in this order,' : 'this'} into ${branch} ${how}?`);
  for (const entry of queue) entry.agreed = entry.head;
}

/** Asks again if a task is no longer what the user agreed to, and says whether it did. */
export async function proposeChanges(landing: Landing, how: string): Promise<boolean> {
  const changed = landing.queue.filter(({ head, agreed }) => head !== agreed);
  if (changed.length === 0) return false;
  landing.user.tell(`Changed since you were asked: ${changed.map(({ task }) => `task ${task.number}`).join(', ')}.`);
  await propose(landing, how);
  return true;
}

async function evidenceOf({ profile, base }: Landing, { task, tip }: Entry): Promise<string> {
  const evidence = task.evidence ?? 'unverified';
  if (tip === task.head) return evidence;
  const later = await commitsBeyond(profile, tip, [base, ...(await existingCommits(profile, [task.head]))]);
  const change = later.length > 0 ? `has ${plural(later.length, 'commit')} since` : 'has changed since';
  return `${evidence} by the night, and ${change}`;
}
