import { defineSignal } from '@temporalio/workflow';
import type { EventBatch } from '../domain/events.js';
import type { Ending, Limit } from '../domain/task.js';

// From people, who may type them into the Web UI: their arguments can be anything.
export const stopSignal = defineSignal<[unknown?]>('stop');
export const skipSignal = defineSignal<[unknown]>('skip');
export const pauseSignal = defineSignal('pause');
export const resumeSignal = defineSignal('resume');

/** From the CLI: `add`, `answer`, `overrule` or `retry`. The record holds `id` among its senders once it is taken. */
export const requestSignal = defineSignal<[{ id: string; request: unknown }]>('request');

/** From another machine's worker, once it is ready for tasks. */
export const joinSignal = defineSignal<[{ nightId: string; queue: string; slots: number }]>('join');

/** From a guest's activity to its task, which passes it on to the record. */
export const eventsSignal = defineSignal<[EventBatch]>('events');

/** Closes a night that only waits for reviews, which pass to the next one. The argument says what ended it. */
export const handOverSignal = defineSignal<[string?]>('handOver');

export type TaskNews =
  | { news: 'freesSlot'; head?: string; shared?: boolean }
  | { news: 'wantsSlot' }
  | { news: 'limit'; limit: Limit; ofNight?: boolean };

/** From a task to its night. The night's workflow id is reused, so the message names the night that it is for. */
export const newsSignal = defineSignal<[TaskNews & { nightId: string; number: number; run: number }]>('taskNews');

// From the night to a task.
export const slotSignal = defineSignal<[number]>('slot');
export const parentsSignal = defineSignal<[string[]]>('parentsPublished');
export const haltSignal = defineSignal<[Ending]>('halt');
