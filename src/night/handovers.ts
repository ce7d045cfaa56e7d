import { setTimeout as sleep } from 'node:timers/promises';
import { bounded } from '../home/current-step.js';

/** What Temporal and a job's start need between two steps of one handover, and after its last. */
const GAP_MS = 400;
/** A step that takes longer waits for origin or a build, and leaves the disk to others. */
const MAX_MS = 30_000;
const POLL_MS = 50;

/**
 * A handover is the steps between one implementer's end and the next one's start, for which their slot is idle. A
 * candidate's reviews and checks each fill a checkout, which would slow those steps down. So they go second.
 */
export class Handovers {
  /** Until when each step has right of way. */
  readonly #steps = new Set<{ until: number }>();

  async during<T>(work: Promise<T>): Promise<T> {
    const step = { until: performance.now() + MAX_MS };
    this.#steps.add(step);
    try {
      return await work;
    } finally {
      step.until = Math.min(step.until, performance.now() + GAP_MS);
    }
  }

  /** Resolves once none is under way, or as soon as there is no more reason to wait. */
  async giveWay(isCalledOff: () => boolean): Promise<void> {
    const deadline = performance.now() + MAX_MS;
    while (this.#isUnderWay() && !isCalledOff() && performance.now() < deadline) await bounded(sleep(POLL_MS), POLL_MS);
  }

  #isUnderWay(): boolean {
    for (const step of this.#steps) if (step.until <= performance.now()) this.#steps.delete(step);
    return this.#steps.size > 0;
  }
}
