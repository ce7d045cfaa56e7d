import { AsyncLocalStorage } from 'node:async_hooks';

/** The step of a night that code runs in. Only waits that have a deadline of their own show that it is not hung. */
export class Step {
  readonly #cancelled = new AbortController();
  readonly #waits = new Set<Wait>();
  #idleMs = 0;

  get signal(): AbortSignal {
    return this.#cancelled.signal;
  }

  run<T>(action: () => Promise<T>): Promise<T> {
    return current.run(this, action);
  }

  cancel(): void {
    this.#cancelled.abort();
  }

  /** Counts time for which the machine was awake, and gives how long the step has waited for nothing known. */
  pass(ms: number): number {
    for (const wait of this.#waits) wait.leftMs -= ms;
    if (isUnderWay(this.#waits)) this.#idleMs = 0;
    else if (!isUnderWay(sharedWaits)) this.#idleMs += ms;
    return this.#idleMs;
  }

  async waitFor<T>(work: Promise<T>, deadlineMs: number, shared: boolean): Promise<T> {
    const wait = { leftMs: deadlineMs };
    this.#waits.add(wait);
    if (shared) sharedWaits.add(wait);
    try {
      return await work;
    } finally {
      this.#waits.delete(wait);
      sharedWaits.delete(wait);
      this.#idleMs = 0;
    }
  }
}

interface Wait {
  leftMs: number;
}

const current = new AsyncLocalStorage<Step>();
const sharedWaits = new Set<Wait>();

const isUnderWay = (waits: Set<Wait>): boolean => [...waits].some(({ leftMs }) => leftMs > 0);

/** Aborts when the step is cancelled. */
export const stepSignal = (): AbortSignal | undefined => current.getStore()?.signal;

/** Declares a wait that ends by `deadlineMs`. Other steps may be waiting for one that is `shared`, such as a setup. */
export const bounded = <T>(work: Promise<T>, deadlineMs: number, { shared = false } = {}): Promise<T> =>
  current.getStore()?.waitFor(work, deadlineMs, shared) ?? work;
