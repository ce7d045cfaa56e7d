import { CancellationScope, condition, isCancellation, sleep } from '@temporalio/workflow';
import { inBackground } from '../runtime.js';

interface LoopOptions {
  /** When the clock alone makes it due. */
  wakeAt?: () => number;
  /** The night does not stay open for it, and it holds up no other loop. */
  optional?: boolean;
}

interface Loop extends LoopOptions {
  /** Present while the loop is idle. It wakes the loop if that has work. */
  wakeIfDue?: () => void;
}

/**
 * Lets the night's loops take turns. After each change they are asked in the order in which they began, so that the
 * night never seems to be over while one of them has work.
 */
export class Loops {
  readonly #loops: Loop[] = [];
  #changed = false;
  #ended = false;
  #timer: { at: number; scope: CancellationScope } | undefined;

  get busy(): boolean {
    return this.#loops.some(({ wakeIfDue, optional }) => !wakeIfDue && !optional);
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** Yields each piece of work that `due` finds, until the night is over. */
  async *whenever<T>(due: () => T | undefined | false, options?: LoopOptions): AsyncGenerator<T> {
    const loop: Loop = { ...options };
    this.#loops.push(loop);
    for (;;) {
      let work: T | undefined | false;
      loop.wakeIfDue = () => {
        work = due();
        if (work) loop.wakeIfDue = undefined;
      };
      this.changed();
      await condition(() => Boolean(work) || this.#ended);
      if (!work) return;
      yield work;
    }
  }

  changed(): void {
    this.#changed = true;
  }

  wakeThoseDue(): void {
    this.#changed = false;
    for (const loop of this.#loops) loop.wakeIfDue?.();
  }

  /** Resolves on a change, at `wakeAt`, or once `or` holds. */
  nextChange(wakeAt: number, or: () => boolean): Promise<void> {
    const idle = this.#loops.filter(({ wakeIfDue }) => wakeIfDue);
    this.#setTimer(Math.min(wakeAt, ...idle.flatMap((loop) => loop.wakeAt?.() ?? [])));
    return condition(() => this.#changed || or());
  }

  end(): void {
    this.#ended = true;
    this.#timer?.scope.cancel();
  }

  // One timer for as long as the time stays the same. A timer for each wait would crowd the history and the Web UI.
  #setTimer(at: number): void {
    if (at === this.#timer?.at) return;
    this.#timer?.scope.cancel();
    this.#timer = Number.isFinite(at) ? { at, scope: new CancellationScope() } : undefined;
    const ring = async (): Promise<void> => {
      try {
        await sleep(at - Date.now(), { summary: 'Until the next deadline' });
      } catch (error) {
        if (isCancellation(error)) return;
        throw error;
      }
      if (this.#timer?.at === at) this.#timer = undefined;
      this.changed();
    };
    const scope = this.#timer?.scope;
    if (scope) inBackground(() => scope.run(ring));
  }
}
