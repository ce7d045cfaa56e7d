import { leave } from '../domain/item.js';
import { NIGHT_JOBS } from '../domain/task.js';
import { probeGitHub } from '../preflight/github.js';
import { saveOpening } from '../preflight/opening.js';
import { gatherTonight } from '../preflight/tonight.js';
import type { Night } from './night.js';
import { isCalledOff, nightsEnd, pauseUntil } from './pause.js';

const ID = `${NIGHT_JOBS}plan`;
const LONGEST_PAUSE_MS = 120_000;

/** Reads the backlog again until GitHub answers. Until then, any item may have been done or turned down already. */
export async function awaitGitHub({ profile, opening, store }: Night): Promise<void> {
  const deadline = nightsEnd(opening);
  await store.add('await-github', { type: 'note', text: 'Waiting for GitHub, to read the issues and earlier PRs' });
  for (let pause = 500; opening.tonight.unread && Date.now() < deadline && !isCalledOff(profile, ID); pause *= 2) {
    // Preflight may not have learnt whose token it is.
    const { github = opening.github } = await probeGitHub(profile);
    opening.tonight = (await gatherTonight(profile, opening.origin, github)).tonight;
    const retryAt = Math.min(Date.now() + Math.min(pause, LONGEST_PAUSE_MS), deadline);
    if (opening.tonight.unread) await pauseUntil(profile, ID, retryAt);
  }
  const { tonight } = opening;
  if (tonight.unread) {
    const left = [...tonight.left, ...tonight.items.map((item) => leave(item, 'Its earlier PRs could not be read'))];
    opening.tonight = { ...tonight, unread: false, items: [], carried: [], source: undefined, left };
    const text = 'GitHub did not answer, so no task was started. Start again once it does, or with --no-push.';
    await store.add('without-github', { type: 'needsYou', text });
  }
  await saveOpening(profile, opening);
}
