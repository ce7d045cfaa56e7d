import { setTimeout as sleep } from 'node:timers/promises';
import { bounded } from '../home/current-step.js';

/** What Temporal and a job's start need between two steps of one handover, and after its last. */
const GAP_MS = 400;
/** A handover may also wait for origin, a formatter or a build, and then leaves the disk to others. */
const MAX_WAIT_MS = 30_000;
const POLL_MS = 50;

/**
 * The steps between one implementer's end and the next one's start. A slot is idle for as long as they take, and beside
 * the five checkouts that a candidate's reviews and checks fill, they take several times as long. So those go second.
 */
export class Handovers {
  #underWay = 0;
  #lastEndedAt = Number.NEGATIVE_INFINITY;

  async during<T>(step: Promise<T>): Promise<T> {
    this.#underWay++;
    try {
      return await step;
    } finally {
      this.#underWay--;
      this.#lastEndedAt = performance.now();
    }
  }

  /** Resolves once none is under way, or as soon as there is no more reason to wait. */
  async giveWay(isCalledOff: () => boolean): Promise<void> {
    const deadline = performance.now() + MAX_WAIT_MS;
    const isOver = (): boolean => this.#underWay === 0 && performance.now() - this.#lastEndedAt >= GAP_MS;
    while (!isOver() && !isCalledOff() && performance.now() < deadline) await bounded(sleep(POLL_MS), POLL_MS);
  }
}
