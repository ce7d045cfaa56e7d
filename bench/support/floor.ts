import { keyOf, lineUpOf } from '../../src/domain/rehearsal.js';
import { clockFor, rulesFor } from '../../src/domain/rules.js';
import { type Move, Scheduler } from '../../src/domain/scheduler.js';
import { newSchedulerState } from '../../src/domain/scheduler-state.js';
import { choicesSchema, settingsSchema } from '../../src/domain/settings.js';
import { reviewSlots } from '../../src/domain/slots.js';
import { type Ending, isRecall, recall } from '../../src/domain/task.js';
import type { TaskState } from '../../src/domain/task-graph.js';
import { type Backlog, dice } from './backlog.js';

/** The ways in which the schedule overlaps work. A dependent can start on a candidate only once its slot is free. */
export const OVERLAPS = ['freeSlots', 'aheadOfPlan', 'onCandidates', 'earlyChallenge'] as const;
export type Overlap = (typeof OVERLAPS)[number];

/** How often things go wrong, each from 0 to 1. */
export interface Troubles {
  seed: number;
  /** Of reviews and challenges: those whose findings need a fix, which takes half as long as the task did. */
  findings: number;
  /** Of tasks: those that no fix cures. They block after their review, which wastes most. */
  blocked: number;
  /** Of tasks: those that the planner changes. */
  replanned: number;
  /** Of drafts whose parent was fixed under them: those that conflict, and need a run for that. */
  conflicts: number;
}

/** In seconds. `wasted` is the agents' time on work that was dropped, or that the plain order would not have needed. */
export interface Simulated {
  seconds: number;
  agentSeconds: number;
  wasted: number;
  agentRuns: number;
}

const NO_TROUBLES: Troubles = { seed: 1, findings: 0, blocked: 0, replanned: 0, conflicts: 0 };
const BLOCKED: Ending = { status: 'blocked', by: 'work', blocker: { symptom: '', needs: '', attempts: [] } };
const FIXES = 3;

/** The seconds that the night's own scheduler needs when nothing but agents and checks takes time. */
export const floorOf = (backlog: Backlog): number => simulate(backlog).seconds;

export const simulate = (
  backlog: Backlog,
  troubles = NO_TROUBLES,
  overlaps: readonly Overlap[] = OVERLAPS,
): Simulated => new Simulation(backlog, troubles, overlaps).run();

/** Yields what it waits for. */
type Story<Result = void> = Generator<() => boolean, Result>;

/** Plays the workflows' part against the real scheduler. */
class Simulation {
  readonly #backlog: Backlog;
  readonly #troubles: Troubles;
  readonly #overlaps: readonly Overlap[];
  readonly #scheduler: Scheduler;
  readonly #stories = new Map<Story, () => boolean>();
  readonly #alarms = new Set<number>();
  readonly #totals: Simulated = { seconds: 0, agentSeconds: 0, wasted: 0, agentRuns: 0 };
  #now = 0;
  /** For each review slot, when its last review ends. */
  readonly #reviewsEnd: number[];

  constructor(backlog: Backlog, troubles: Troubles, overlaps: readonly Overlap[]) {
    [this.#backlog, this.#troubles, this.#overlaps] = [backlog, troubles, overlaps];
    const settings = settingsSchema.parse({ parallel: backlog.parallel, limits: { blockedInARow: 1000 } });
    this.#reviewsEnd = reviewSlots(settings.parallel).map(() => 0);
    const choices = choicesSchema.parse({});
    this.#scheduler = new Scheduler(newSchedulerState(0), rulesFor(settings, choices, clockFor(settings, choices, 0)));
  }

  run(): Simulated {
    this.#stories.set(this.#night(), () => true);
    while (this.#stories.size > 0) {
      const [story] = [...this.#stories].find(([, isDue]) => isDue()) ?? [];
      if (story) this.#resume(story);
      else this.#now = Math.min(...[...this.#alarms].filter((at) => at > this.#now));
      if (!Number.isFinite(this.#now)) throw new Error('The night never ended.');
    }
    return { ...this.#totals, seconds: this.#now };
  }

  #resume(story: Story): void {
    const next = story.next();
    if (next.done) this.#stories.delete(story);
    else this.#stories.set(story, next.value);
    if (this.#scheduler.state.opened) this.#make(this.#scheduler.moves(this.#now * 1000));
  }

  #make(moves: Move[]): void {
    for (const move of moves) if (move.move === 'start') this.#stories.set(this.#task(move), () => true);
  }

  #after(seconds: number): () => boolean {
    const at = this.#now + seconds;
    this.#alarms.add(at);
    return () => this.#now >= at;
  }

  /** Takes the review slot that is free first. */
  #review(how?: { wasted: boolean }): () => boolean {
    const { review } = this.#backlog;
    const first = Math.min(...this.#reviewsEnd);
    const end = Math.max(first, this.#now) + review;
    this.#reviewsEnd[this.#reviewsEnd.indexOf(first)] = end;
    this.#count(review, how);
    return this.#after(end - this.#now);
  }

  #count(seconds: number, { wasted = false } = {}): void {
    this.#totals.agentRuns++;
    this.#totals.agentSeconds += seconds;
    if (wasted) this.#totals.wasted += seconds;
  }

  /** A task has the same luck whichever overlaps are on. */
  #luckOf({ number }: TaskState) {
    const { seed, findings, blocked, replanned, conflicts } = this.#troubles;
    const roll = dice(Math.ceil(Math.abs(Math.sin(seed * 1000 + number)) * 1e9));
    const isBlocked = roll() < blocked;
    return {
      isBlocked,
      isReplanned: roll() < replanned,
      conflicts: roll() < conflicts,
      challengeFinds: roll() < findings,
      reviewFinds: (): boolean => isBlocked || roll() < findings,
    };
  }

  *#night(): Story {
    const { tasks: specs, review, check, explicit } = this.#backlog;
    const { graph, state } = this.#scheduler;
    const tasks = specs.map(({ dependsOn }, index): TaskState => {
      const number = index + 1;
      return { number, slug: `task-${number}`, title: '', dependsOn, status: 'todo', runs: 0, parents: [] };
    });
    const planned = this.#after(review);
    this.#count(review);
    yield this.#after(check);
    if (explicit && this.#overlaps.includes('aheadOfPlan') && !planned())
      this.#make(this.#scheduler.startAhead(structuredClone(tasks), this.#now * 1000));
    yield planned;
    const changed = graph.tasks.filter((task) => task.open && this.#luckOf(task).isReplanned);
    for (const task of changed) this.#scheduler.end(task, recall(''));
    yield () => changed.every(({ open }) => !open);
    graph.replace(tasks);
    state.opened = true;

    for (let rehearsed: string | undefined; ; ) {
      const keyNow = (): string | undefined => {
        const lineUp = lineUpOf(graph);
        return lineUp && keyOf(lineUp);
      };
      const isDue = (): boolean => keyNow() !== undefined && keyNow() !== rehearsed;
      yield () => isDue() || this.#scheduler.phase(this.#now * 1000) === 'over';
      if (!isDue()) return;
      rehearsed = keyNow();
      yield this.#after(check);
    }
  }

  *#task({ task, parents }: Extract<Move, { move: 'start' }>): Story {
    const { graph } = this.#scheduler;
    const ending = task.status === 'done' ? graph.fateOf(task) : yield* this.#build(task, parents);
    if (!ending) yield () => graph.parentsFinal(task) || task.open?.halted !== undefined;
    if (isRecall(ending)) return this.#make(this.#scheduler.recalled(task));
    const progress = { head: task.head ?? '', done: true, challenged: true, decisions: [], findings: [] };
    const outcome = { ending: ending ?? task.open?.halted, progress, parents: graph.parentHeads(task) };
    this.#scheduler.ended(task, outcome, this.#now * 1000);
  }

  *#build(task: TaskState, parents: string[]): Story<Ending | undefined> {
    const { check, tasks } = this.#backlog;
    const scheduler = this.#scheduler;
    const [from, luck, has] = [{ task: task.number, run: task.runs }, this.#luckOf(task), new Set(this.#overlaps)];
    const implement = tasks[task.number - 1]?.implement ?? 0;
    const halted = (): Ending | undefined => task.open?.halted;

    const [began, implemented, ahead] = [this.#now, this.#after(implement), task.open?.ahead];
    yield () => implemented() || halted() !== undefined;
    const spent = this.#now - began;
    if (task.open?.ahead) scheduler.freesSlot(from);
    yield () => !task.open?.ahead || halted() !== undefined;
    this.#count(spent, { wasted: task.open?.ahead !== undefined });
    if (halted()) return halted();
    if (ahead && luck.conflicts && parents.join() !== scheduler.graph.parentHeads(task).join())
      yield* this.#fix(task, implement / 2, { wasted: true });

    let [fixes, challenged] = [0, false];
    for (let version = 0; !halted(); version++) {
      const head = `${task.slug}.${version}`;
      const beside = version === 0 && has.has('earlyChallenge');
      const candidate = version === 0 && has.has('onCandidates') ? head : undefined;
      if (has.has('freeSlots')) scheduler.freesSlot({ ...from, candidate });
      const reviews = [this.#review(), ...(beside ? [this.#review({ wasted: luck.isBlocked })] : [])];
      yield this.#after(check);
      scheduler.checked({ ...from, green: true });
      yield () => reviews.every((isOver) => isOver());
      challenged ||= beside;
      const finds = luck.reviewFinds() || (beside && luck.challengeFinds);
      if (!finds || fixes++ >= FIXES) {
        if (luck.isBlocked) return BLOCKED;
        scheduler.freesSlot({ ...from, head });
        if (challenged) break;
        yield this.#review();
        if (!luck.challengeFinds) break;
        [fixes, challenged] = [1, true];
      }
      yield* this.#fix(task, implement / 2);
    }
    return halted();
  }

  *#fix(task: TaskState, seconds: number, how?: { wasted: boolean }): Story {
    if (!task.open?.slot) this.#scheduler.wantsSlot({ task: task.number, run: task.runs });
    yield () => task.open?.slot !== undefined || task.open?.halted !== undefined;
    if (task.open?.halted) return;
    this.#count(seconds, how);
    yield this.#after(seconds);
  }
}
