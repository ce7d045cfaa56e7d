import { CancellationScope, condition, getExternalWorkflowHandle, setHandler } from '@temporalio/workflow';
import { type Ending, jobPrefix, type TaskBrief } from '../domain/task.js';
import { haltSignal, newsSignal, parentsSignal, slotSignal, type TaskNews } from './messages.js';
import { step } from './steps.js';

/** Unwinds a task to its last steps. */
export class Ended extends Error {
  readonly ending: Ending;

  constructor(ending: Ending) {
    super(ending.status);
    this.ending = ending;
  }
}

/** A task's line to its night: its slot, the word about its parents, and the order to halt. */
export class Line {
  slot: number | undefined;
  halted: Ending | undefined;
  sleptMs = 0;
  /** Resolves once the night has all news so far, which it gets in order. */
  told: Promise<void> = Promise.resolve();
  readonly #brief: TaskBrief;
  readonly #onWait: (step: string) => void;
  #parents: string[] | undefined;
  #jobsEnded: Promise<void> | undefined;

  constructor(brief: TaskBrief, onWait: (step: string) => void) {
    this.#brief = brief;
    this.#onWait = onWait;
    this.slot = brief.slot;
    this.halted = brief.ending;
    this.#parents = brief.parentsFinal ? brief.parents : undefined;
    setHandler(slotSignal, (slot) => {
      this.slot = slot;
    });
    setHandler(parentsSignal, (parents) => {
      this.#parents = parents;
    });
    setHandler(haltSignal, (ending) => this.halt(ending));
  }

  /** Kills the task's jobs, so that whichever step is running returns at once. */
  halt(ending: Ending): void {
    this.halted ??= ending;
    this.#jobsEnded ??= CancellationScope.nonCancellable(() =>
      step('End its processes').endJobs(this.#brief.night, jobPrefix(this.#brief)),
    );
  }

  async jobsEnded(): Promise<void> {
    await this.#jobsEnded;
  }

  throwIfHalted(): void {
    if (this.halted) throw new Ended(this.halted);
  }

  async takeSlot(): Promise<number> {
    if (this.slot === undefined) {
      this.#onWait('Waiting for a slot');
      await this.tell({ news: 'wantsSlot' });
    }
    await this.#until(() => this.slot !== undefined);
    return this.slot ?? 0;
  }

  /** With a head, dependents may start from it. */
  async freeSlot(head?: string, shared?: boolean): Promise<void> {
    if (this.slot === undefined) return;
    this.slot = undefined;
    // No step of this task needs the night to have heard.
    void this.tell({ news: 'freesSlot', head, shared });
  }

  /** The parents' final heads, once they are published. */
  async finalParents(): Promise<string[]> {
    if (!this.#parents) this.#onWait('Waiting for its parents');
    await this.#until(() => this.#parents !== undefined);
    return this.#parents ?? [];
  }

  async sleep(ms: number): Promise<void> {
    const began = Date.now();
    await condition(() => this.halted !== undefined, Math.max(ms, 1));
    this.sleptMs += Date.now() - began;
    this.throwIfHalted();
  }

  /** Runs a step that may retry for hours. After a halt it has a few more seconds. */
  async unlessHalted<T>(action: () => Promise<T>): Promise<T> {
    const scope = new CancellationScope();
    let settled = false;
    const result = scope.run(action).finally(() => {
      settled = true;
    });
    result.catch(() => {});
    await condition(() => settled || this.halted !== undefined);
    if (!settled && !(await condition(() => settled, '10s'))) scope.cancel();
    return result;
  }

  tell(news: TaskNews): Promise<void> {
    const { night, nightWorkflowId, number, run } = this.#brief;
    const letter = { ...news, nightId: night.nightId, number, run };
    this.told = this.told
      .then(() => getExternalWorkflowHandle(nightWorkflowId).signal(newsSignal, letter))
      .catch(() => this.halt({ status: 'stopped', note: 'Its night was terminated.' }));
    return this.told;
  }

  async #until(done: () => boolean): Promise<void> {
    await condition(() => done() || this.halted !== undefined);
    this.throwIfHalted();
  }
}
