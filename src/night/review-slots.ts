import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { z } from 'zod';
import { reviewSlots } from '../domain/slots.js';
import { bounded } from '../home/current-step.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { listJobs } from '../jobs/list.js';
import { isCalledOff } from './pause.js';

/** A review, and what the ids of its other jobs start with. */
const holderSchema = z.object({ id: z.string(), copyId: z.string() });
type Holder = z.infer<typeof holderSchema>;

const POLL_MS = 100;

/**
 * Bounds how many reviews run at once, and gives each a NIGHTSHIFT_SLOT of its own. Who has which is on disk, so after
 * the worker's death a review gets the same one, and no other gets it while one of its jobs runs.
 */
export class ReviewSlots {
  readonly #profile: Profile;
  readonly #inTurn = pLimit(1);
  /** By id, in the order of their asking. */
  readonly #waiting = new Set<string>();
  readonly #reviewing = new Set<string>();

  constructor(profile: Profile) {
    this.#profile = profile;
  }

  /** A review that is skipped or stopped while it waits goes on with none, since its job ends at once. */
  async lend<T>(holder: Holder, review: (slot: number | undefined) => Promise<T>): Promise<T> {
    this.#waiting.add(holder.id);
    try {
      const slot = await this.#waitFor(holder).finally(() => this.#waiting.delete(holder.id));
      return await review(slot);
    } finally {
      this.#reviewing.delete(holder.id);
    }
  }

  async #waitFor(holder: Holder): Promise<number | undefined> {
    for (; ; await bounded(sleep(POLL_MS), POLL_MS)) {
      const slot = await this.#inTurn(() => this.#claim(holder));
      if (slot !== undefined || isCalledOff(this.#profile, holder.id)) return slot;
    }
  }

  async #claim(holder: Holder): Promise<number | undefined> {
    const file = join(nightDir(this.#profile), 'review-slots.json');
    const holders = (await readNote(file, z.record(z.string(), holderSchema))) ?? {};
    const slots = reviewSlots(this.#profile.settings.parallel);
    const [firstInLine] = this.#waiting;
    const own = slots.find((each) => holders[each]?.id === holder.id);
    const slot = own ?? (firstInLine === holder.id ? await this.#firstFree(slots, holders) : undefined);
    if (slot === undefined) return undefined;
    await writeNote(file, { ...holders, [slot]: holder });
    // Within this turn, so that the next in line need not wait for its next look.
    this.#waiting.delete(holder.id);
    this.#reviewing.add(holder.id);
    return slot;
  }

  async #firstFree(slots: number[], holders: Record<string, Holder>): Promise<number | undefined> {
    for (const slot of slots) if (!(await this.#isAtWork(holders[slot]))) return slot;
    return undefined;
  }

  async #isAtWork(holder: Holder | undefined): Promise<boolean> {
    if (!holder) return false;
    if (this.#reviewing.has(holder.id)) return true;
    const jobs = await Promise.all([holder.id, holder.copyId].map((prefix) => listJobs(this.#profile, prefix)));
    return jobs.flat().some(({ running }) => running);
  }
}
