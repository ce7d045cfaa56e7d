import type { ActivityOptions } from '@temporalio/workflow';
import type { Activities } from '../../activities/index.js';
import type { AgentOrder, AgentRun, Session } from '../../domain/briefing.js';
import type { EventBatch } from '../../domain/events.js';
import type { Role } from '../../domain/settings.js';
import { jobPrefix, type TaskInput, type TaskStep } from '../../domain/task.js';
import { PATIENT, step, USUAL } from '../steps.js';
import { Ended, type NightChannel } from './channel.js';
import type { TaskLog } from './log.js';

/** A task's activities, with their labels in the Web UI. `home` ones need the night's own worker, which has the record and the forge. */
const STEPS = {
  packTask: { label: 'Pack it for its worker', home: true },
  unpackTask: { label: 'Hand it to its worker' },
  openWork: { label: 'Worktree' },
  restoreWork: { label: 'Restore the accepted work' },
  moveDraft: { label: "Take in its parent's fixes" },
  dropDraft: { label: 'Drop the draft' },
  mergeIn: { label: 'Merge the moved base' },
  moveOffWithdrawn: { label: 'Look for a rewritten base' },
  askAgent: { label: 'Agent' },
  writeIdeas: { label: 'Write the ideas' },
  snapshot: { label: 'Candidate and boundary' },
  verify: { label: 'Checks and proof' },
  stress: { label: 'Stress the tests' },
  reproduce: { label: "Run a finding's repro" },
  findUsersWork: { label: 'Look for your own work', home: true },
  advance: { label: 'Advance the branch' },
  measureGain: { label: 'Measure' },
  push: { label: 'Push', options: PATIENT },
  publish: { label: 'Draft PR', home: true, options: PATIENT },
  reply: { label: 'Answer the review threads', home: true, options: PATIENT },
  closeWork: { label: 'Remove the worktree' },
};

type Name = keyof typeof STEPS;
type OrderOf<N extends Name> = Parameters<Activities[N]>[1];
type ResultOf<N extends Name> = Awaited<ReturnType<Activities[N]>>;

interface StepOptions {
  label?: string;
  home?: boolean;
  options?: ActivityOptions;
  /** The end of its jobs' ids. */
  job?: string;
}

/** Runs a task's activities on the worker that holds its worktree. */
export class Steps {
  readonly #input: TaskInput;
  readonly #log: TaskLog;
  readonly #night: NightChannel;
  #count = 0;

  constructor(input: TaskInput, log: TaskLog, night: NightChannel) {
    this.#input = input;
    this.#log = log;
    this.#night = night;
  }

  run<N extends Name>(name: N, order: OrderOf<N>, own?: StepOptions): Promise<ResultOf<N>> {
    return this.#run(this.#nextId(own?.job ?? name), name, order, own);
  }

  /** For a step that runs beside others. `end` kills its jobs, so that it returns at once. */
  start<N extends Name>(name: N, order: OrderOf<N>): { result: Promise<ResultOf<N>>; end(): Promise<void> } {
    const { night, worker } = this.#input;
    const id = this.#nextId(name);
    const end = (): Promise<void> => step('End its processes', { ...USUAL, taskQueue: worker }).endJobs(night, id);
    return { result: this.#run(id, name, order), end };
  }

  #nextId(job: string): string {
    return `${jobPrefix(this.#input)}${String(++this.#count).padStart(2, '0')}-${job}`;
  }

  async #run<N extends Name>(id: string, name: N, order: OrderOf<N>, own?: StepOptions): Promise<ResultOf<N>> {
    const { label = name, home, options = USUAL }: StepOptions = { ...STEPS[name], ...own };
    const { night, number, worker } = this.#input;
    const activities = step(label, { ...options, taskQueue: home ? undefined : worker });
    const activity = activities[name] as (step: TaskStep, order: OrderOf<N>) => Promise<ResultOf<N>>;
    const start = (batches: EventBatch[]): Promise<ResultOf<N>> =>
      this.#log.duringStep(label, activity({ night, number, id, slot: this.#night.slot, batches }, order));
    // Steps read the record, and a decision is on it before the work that rests on that is on the branch.
    const { journal } = this.#log;
    if (!worker) return journal.handTo(start);
    await journal.written();
    return start([]);
  }

  /** A step that a halt cut short has no result to act on. */
  throwIfHalted(): void {
    this.#night.throwIfHalted();
  }

  /** One agent run. It ends the task if the night's budget lets no run start. One `beside` another is not shown as the step. */
  async ask<O extends AgentOrder>(
    role: Role,
    order: O,
    how: { label: string; session?: Session; beside?: boolean },
  ): Promise<AgentRun<O['step']>> {
    this.#night.throwIfHalted();
    const { run, limit } = await this.run('askAgent', { role, order, ...how }, { label: how.label, job: order.step });
    this.#night.throwIfHalted();
    if (limit) this.#night.tellOf(limit);
    if (!run) throw new Ended({ status: 'stopped', note: limit?.text ?? '' });
    return run as AgentRun<O['step']>;
  }
}
