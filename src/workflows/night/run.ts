import type { Replies } from '../../domain/questions.js';
import type { Request } from '../../domain/request.js';
import { Scheduler } from '../../domain/scheduler.js';
import { type NightInput, newSchedulerState } from '../../domain/scheduler-state.js';
import { Journal } from '../journal.js';
import { Dispatcher } from './dispatcher.js';
import { Loops } from './loops.js';
import { NightView } from './view.js';

export interface QueuedRequest {
  id: string;
  request: Request;
  /** Absent where nobody waits for the answer. */
  reply?: { resolve: (tasks: number[]) => void; reject: (error: Error) => void };
}

/** The parts of a running night. */
export interface NightRun {
  readonly input: NightInput;
  readonly scheduler: Scheduler;
  readonly dispatcher: Dispatcher;
  readonly loops: Loops;
  readonly journal: Journal;
  readonly view: NightView;
  readonly requests: QueuedRequest[];
  /** The latest word from the terminal that asks the planner's questions. */
  fromTerminal?: Replies & { final: boolean };
}

export function newNightRun(input: NightInput): NightRun {
  const scheduler = new Scheduler(input.state ?? newSchedulerState(Date.now()), input.rules);
  const journal = new Journal(input.night);
  const loops = new Loops();
  const dispatcher = new Dispatcher(input, scheduler, journal, () => loops.changed());
  return { input, scheduler, dispatcher, loops, journal, view: new NightView(scheduler, journal), requests: [] };
}
