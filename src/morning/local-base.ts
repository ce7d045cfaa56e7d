import { basesOf } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { commitsBeyond, listCommits } from '../git/history.js';
import { isAncestor } from '../git/run.js';
import { heldBy, nameWithdrawn, withdrawnCommits } from '../git/withdrawn.js';
import { plural } from '../report/words.js';
import { nameOf } from './held.js';
import type { Landing } from './landing.js';
import { formerTips } from './tips.js';

/**
 * The commit that the checkout's tasks merge onto: origin's where the branch here is only behind it, and else the one
 * here. Refuses where a task would bring along commits of origin's that are not its own.
 */
export async function chooseLocalBase(landing: Landing, here: string, origin: string | undefined): Promise<string> {
  if (!origin || origin === here) return here;
  const { profile, branch, queue } = landing;
  const [ours, theirs] = [shellWord(branch), shellWord(`origin/${branch}`)];
  const held = await heldBy(
    profile,
    here,
    await withdrawnCommits(profile, branch, basesOf(landing.records, branch)),
    landing.keys,
  );
  if (held.length > 0)
    throw new Refusal(
      `Your ${branch} still holds ${nameWithdrawn(held, `origin's ${branch}`)}. Your next push would put that back.`,
      `To drop it here too, and keep your later commits: git rebase --onto ${theirs} ${held[0]?.slice(0, 12)}`,
    );

  const lacking = await commitsBeyond(profile, origin, [here]);
  if (lacking.length === 0) return here;
  const neverHere = await commitsBeyond(profile, origin, [
    here,
    ...(await formerTips(profile, `refs/heads/${branch}`)),
  ]);
  const tookOff = neverHere.length < lacking.length;
  if (!tookOff && (await isAncestor(profile, here, origin))) return origin;

  for (const entry of queue) {
    const brought = lacking.length - (await listCommits(profile, [origin], [here, entry.tip])).length;
    if (brought === 0) continue;
    throw new Refusal(
      `The branch of ${nameOf(entry)} holds ${plural(brought, 'commit')} of origin's ${branch} that your ${branch} ${tookOff ? 'no longer has' : 'lacks'}.`,
      [
        `To take in origin's commits: git merge --ff --no-edit ${theirs}`,
        ...(tookOff ? [`To take them off origin too: git push --force-with-lease origin ${ours}`] : []),
      ].join('\n'),
    );
  }
  return here;
}
