import { setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { NightRecord } from '../../domain/record.js';
import type { Scheduler } from '../../domain/scheduler.js';
import type { TaskState } from '../../domain/task-graph.js';
import type { Journal } from '../journal.js';
import { type NightStatus, nightStatusQuery } from '../messages.js';
import { asCode, asPlainText, showInList } from '../runtime.js';

const MAX_ROWS = 100;
const MAX_IGNORED = 5;

/** Keeps the night's status the same in the record, the `status` query, the workflow list and the Web UI's details. */
export class NightView {
  readonly #scheduler: Scheduler;
  readonly #journal: Journal;
  #status: NightRecord['status'] | undefined;

  constructor(scheduler: Scheduler, journal: Journal) {
    this.#scheduler = scheduler;
    this.#journal = journal;
    setHandler(nightStatusQuery, () => this.#report(), { description: 'The night and its tasks' });
  }

  get isWaiting(): boolean {
    return this.#status === 'waiting';
  }

  show(phase: 'working' | 'waiting'): void {
    const { tasks, paused, limit } = this.#scheduler.state;
    // An open task holds up the rehearsal, and a night that says it only waits has had that.
    const waits = phase === 'waiting' && (this.isWaiting || !tasks.some(({ open }) => open));
    const status = paused ? 'paused' : waits ? 'waiting' : 'running';
    if (status !== this.#status) {
      const endedBy = tasks.some((task) => task.status === 'stopped') ? limit?.text : undefined;
      this.#journal.add({ type: 'night', set: { status, endedBy } });
    }
    this.#status = status;
    showInList(status);
    this.#draw();
  }

  close(status: 'complete' | 'stopped'): void {
    this.#status = status;
    this.#draw();
  }

  /** Says why a signal had no effect. */
  ignore(signal: string, why: string): void {
    const text = `Signal ${signal} was ignored: ${why}`;
    this.#scheduler.state.ignored = [...this.#scheduler.state.ignored, text].slice(-MAX_IGNORED);
    if (this.#status !== 'complete' && this.#status !== 'stopped') this.#journal.add({ type: 'ignored', text });
    this.#draw();
  }

  #report(): NightStatus {
    const { tasks, opened, limit } = this.#scheduler.state;
    return {
      status: this.#status ?? 'running',
      planning: !opened,
      limit: limit?.text,
      tasks: tasks.map(({ number, slug, title, status, why }) => ({ number, slug, title, status, why })),
      ignored: this.#scheduler.state.ignored,
    };
  }

  #draw(): void {
    const { tasks, opened, limit } = this.#scheduler.state;
    const rows = tasks.slice(0, MAX_ROWS).map(rowOf);
    if (tasks.length > MAX_ROWS) rows.push(`- and ${tasks.length - MAX_ROWS} more`);
    const paragraphs = [
      `The night is **${this.#status ?? 'running'}**${opened ? '' : ': planning, and running the baseline'}.`,
      limit && `No more tasks start, because of ${asPlainText(limit.text)}.`,
      ...this.#scheduler.state.ignored.map(asCode),
      rows.join('\n'),
    ];
    setCurrentDetails(paragraphs.filter(Boolean).join('\n\n'));
  }
}

function rowOf({ number, title, status, dependsOn, progress, why }: TaskState): string {
  const after = dependsOn.length > 0 ? `, after ${dependsOn.join(' and ')}` : '';
  const pending = progress?.pending ? ', reviews pending' : '';
  return `- Task ${number} ${asPlainText(title)}: **${status}**${after}${pending}${why ? `. ${asPlainText(why)}` : ''}`;
}
