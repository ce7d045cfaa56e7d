import { once, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '../domain/refusal.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** How long an interrupted action may take to return by itself. One that waits for the network does not. */
const GRACE_MS = 3000;

export interface Ending {
  /** Only after a signal: ends what the action is waiting for. */
  halt?(): Promise<void>;
  /** Runs last, however the action ended. */
  release(interrupted: boolean): Promise<void>;
}

/** The time during which this process puts off the signals that would end it. */
interface Hold {
  holders: number;
  /** Its reason is the signal's name. */
  controller: AbortController;
  steps: Set<Promise<unknown>>;
  restoreListeners(): void;
}

let hold: Hold | undefined;
const waitingForRelease: (() => void)[] = [];

/** Runs an action whose `ending` Ctrl-C must not skip. The signal takes effect once that has run. */
export async function interruptible<T>(action: () => Promise<T>, ending: Ending): Promise<T> {
  throwIfInterrupted();
  hold ??= holdSignals();
  const own = hold;
  const { signal } = own.controller;
  own.holders++;
  try {
    const running = Promise.allSettled([action()]);
    await Promise.race([running, once(signal, 'abort')]);
    if (signal.aborted) {
      await ending.halt?.().catch(complain);
      await Promise.allSettled(own.steps);
      await Promise.race([running, sleep(GRACE_MS)]);
      await ending.release(true).catch(complain);
      throw interrupted();
    }
    const [outcome] = await running;
    if (outcome.status === 'fulfilled') return await ending.release(false).then(() => outcome.value);
    await ending.release(false).catch(complain);
    throw outcome.reason;
  } finally {
    if (--own.holders === 0) await endHold(own);
  }
}

/** A step of such an action that is done whole or not at all: it does not start after a signal, and a signal waits for it. */
export async function uninterrupted<T>(step: () => Promise<T>): Promise<T> {
  throwIfInterrupted();
  const running = step();
  hold?.steps.add(running);
  return running;
}

/** Aborts when a signal has come, for whatever an action waits on. */
export const interruption = (): AbortSignal | undefined => hold?.controller.signal;

export function throwIfInterrupted(): void {
  if (interruption()?.aborted) throw interrupted();
}

/** Calls back once no action has anything left to release. */
export function whenReleased(callback: () => void): void {
  if (hold) waitingForRelease.push(callback);
  else callback();
}

// Libraries listen too, to delete their half-written files and raise the signal again. They hear of it afterwards.
function holdSignals(): Hold {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const listener = (name: string): void => {
    if (!controller.signal.aborted) process.stderr.write('\nInterrupted. Clearing up…\n');
    controller.abort(name);
  };
  const others = SIGNALS.map((name) => ({ name, listeners: process.rawListeners(name) as (() => void)[] }));
  for (const { name, listeners } of others) {
    process.on(name, listener);
    for (const other of listeners) process.off(name, other);
  }
  const restoreListeners = (): void => {
    for (const { name, listeners } of others) {
      for (const other of listeners) process.on(name, other);
      process.off(name, listener);
    }
  };
  return { holders: 0, controller, steps: new Set(), restoreListeners };
}

async function endHold({ controller: { signal }, restoreListeners }: Hold): Promise<void> {
  restoreListeners();
  if (signal.aborted) {
    process.kill(process.pid, signal.reason);
    // Listeners get it on a later turn. Only a program that handles the signal itself lives past this.
    await sleep(500);
  }
  hold = undefined;
  for (const callback of waitingForRelease.splice(0)) callback();
}

const interrupted = (): Refusal => new Refusal('Interrupted.');

// For a failure that cannot be thrown, as another one or the signal ends the command.
const complain = (error: unknown): void => void process.stderr.write(`failed  ${messageOf(error)}\n`);
