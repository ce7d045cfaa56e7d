import { CancellationScope, sleep } from '@temporalio/workflow';

/** One timer for as long as the time stays the same. A timer for each wait would crowd the history and the Web UI. */
export class Alarm {
  rung = false;
  #at = Number.POSITIVE_INFINITY;
  #scope: CancellationScope | undefined;

  set(at: number): void {
    if (at === this.#at && !this.rung) return;
    this.#scope?.cancel();
    [this.#at, this.rung, this.#scope] = [at, false, new CancellationScope()];
    if (!Number.isFinite(at)) return;
    const ring = async (): Promise<void> => {
      await sleep(at - Date.now(), { summary: 'Until the next deadline' });
      this.rung = true;
    };
    this.#scope.run(ring).catch(() => {});
  }
}
