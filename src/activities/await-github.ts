import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { leave } from '../domain/item.js';
import { NIGHT_JOBS } from '../domain/task.js';
import { readRecords } from '../home/records.js';
import { wasEnded } from '../jobs/folder.js';
import { jobsDir } from '../jobs/stored.js';
import { probeGitHub } from '../preflight/github.js';
import { saveOpening, type Tonight } from '../preflight/opening.js';
import { gatherTonight } from '../preflight/tonight.js';
import type { Night } from './nights.js';

const LONGEST_PAUSE_MS = 120_000;

/** Reads the backlog again until GitHub answers, for a quarter of the night at most. */
export async function awaitGitHub(night: Night): Promise<void> {
  const { profile, opening, store } = night;
  const started = Date.parse(opening.record.started);
  const deadline = started + profile.settings.limits.night / 4;
  const isOver = (): boolean => Date.now() >= deadline || wasEnded(join(jobsDir(profile), `${NIGHT_JOBS}plan`));
  await store.add('await-github', { type: 'note', text: 'Waiting for GitHub, to read the issues and earlier PRs' });
  for (let pause = 500; opening.tonight.unread && !isOver(); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    // Preflight may not have learnt whose token it is.
    const { github = opening.github } = await probeGitHub(profile);
    opening.tonight = (await gatherTonight(profile, opening.origin, github)).tonight;
    for (const until = Date.now() + pause; opening.tonight.unread && Date.now() < until && !isOver(); )
      await sleep(200);
  }
  if (opening.tonight.unread) opening.tonight = await withoutGitHub(night);
  await saveOpening(profile, opening);
}

// Without the PRs, only this clone's own records show that a task was not done or turned down before.
async function withoutGitHub({ profile, opening: { tonight }, store }: Night): Promise<Tonight> {
  const records = await readRecords(profile.repo);
  const remembers = !profile.choices.only && records.some(({ tasks }) => tasks.length > 0);
  const loss = remembers ? 'no issue was read' : 'no task was started: it might have been done before';
  await store.add('without-github', {
    type: 'needsYou',
    text: `GitHub did not answer, so ${loss}. Start again once it does.`,
  });
  if (remembers) return { ...tonight, unread: false };
  const held = tonight.items.map((item) => leave(item, 'Its earlier PRs could not be read'));
  return { ...tonight, unread: false, items: [], left: [...tonight.left, ...held] };
}
