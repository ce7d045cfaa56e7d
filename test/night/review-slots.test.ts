import { setTimeout as sleep } from 'node:timers/promises';
import { endJobs } from '../../src/jobs/end.js';
import { listJobs } from '../../src/jobs/list.js';
import { runJob } from '../../src/jobs/run.js';
import { ReviewSlots } from '../../src/night/review-slots.js';
import { eventually } from '../support/eventually.js';
import { makeRepo } from '../support/repo.js';

const newProfile = () => makeRepo({ a: '' }, { origin: false }).profile({ sandbox: false, parallel: 1 });

/** A review that holds its slot until `end`. */
function ask(slots, task) {
  const review = { started: false };
  const holder = { id: `t${task}.review`, copyId: `t${task}.copy-for-review` };
  review.over = slots.lend(holder, (slot) => {
    return new Promise((end, fail) => Object.assign(review, { started: true, slot, end, fail }));
  });
  return review;
}

const slotOf = (review) => eventually(() => review.started).then(() => review.slot);

test('two reviews run for each implementer, and the rest start in the order of their asking', async () => {
  const slots = new ReviewSlots(newProfile());
  const [one, two, three, four] = [1, 2, 3, 4].map((task) => ask(slots, task));
  expect([await slotOf(one), await slotOf(two)]).toEqual([4, 5]);
  two.end();
  expect(await slotOf(three)).toBe(5);
  await sleep(300);
  expect(four.started).toBe(false);
  one.fail(new Error('Its copy could not be made.'));
  await expect(one.over).rejects.toThrow('could not be made');
  expect(await slotOf(four)).toBe(4);
});

test('a review whose task is skipped waits no longer, wherever it is in the line', async () => {
  const profile = newProfile();
  const slots = new ReviewSlots(profile);
  const [one, two, three, four] = [1, 2, 3, 4].map((task) => ask(slots, task));
  await Promise.all([one, two].map(slotOf));
  await endJobs(profile, 't4.');
  expect(await slotOf(four)).toBeUndefined();
  one.end();
  expect(await slotOf(three)).toBe(4);
});

test.each(['t1.review', 't1.copy-for-review.prepare1'])(
  "after the worker's death, the slot in which %s still runs is that review's alone",
  async (id) => {
    const profile = newProfile();
    await slotOf(ask(new ReviewSlots(profile), 1));
    const job = runJob(profile, { id, kind: 'check', argv: ['sleep', '600'], cwd: profile.repo, timeoutMs: 600_000 });
    await eventually(async () => (await listJobs(profile, id))[0]?.running);

    const slots = new ReviewSlots(profile);
    const [two, three, one] = [2, 3, 1].map((task) => ask(slots, task));
    expect([await slotOf(one), await slotOf(two), three.started]).toEqual([4, 5, false]);
    await endJobs(profile, '').then(() => job);
    await slotOf(three);
  },
);
