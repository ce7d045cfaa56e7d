import { CancellationScope, setHandler } from '@temporalio/workflow';
import type { Card } from '../domain/board.js';
import type { Move } from '../domain/shift.js';
import type { TaskOutcome } from '../domain/task.js';
import {
  handOverSignal,
  joinSignal,
  newsSignal,
  pauseSignal,
  requestSignal,
  resumeSignal,
  skipSignal,
  stopSignal,
  type TaskNews,
} from './messages.js';

export type Letter =
  | { is: 'stop'; now: boolean; by: string }
  | { is: 'skip'; task: string | number }
  | { is: 'pause' | 'resume' }
  | { is: 'handOver'; by: string }
  | ({ is: 'news'; number: number; run: number } & TaskNews)
  | { is: 'request'; id: string; request: unknown }
  | { is: 'join'; queue: string; slots: number }
  | { is: 'gone'; queue: string }
  /** With no outcome, it was ended because its worker is gone. */
  | { is: 'ended'; card: Card; outcome?: TaskOutcome }
  /** A chore has finished, and this takes in its result. */
  | { is: 'chore'; settle: () => Move[] };

/** Everything that reaches a night, in order of arrival. Letters that come before the plan wait for it. */
export class Inbox {
  readonly letters: Letter[] = [];

  constructor(nightId: string) {
    const post = (letter: Letter): void => void this.letters.push(letter);
    setHandler(stopSignal, (options) => {
      const now = options === true || options === 'now' || String(field(options, 'now')) === 'true';
      post({ is: 'stop', now, by: now ? 'stop --now' : 'stop' });
    });
    setHandler(skipSignal, (value) => {
      const task = field(value, 'task') ?? value;
      post({ is: 'skip', task: typeof task === 'number' ? task : String(task).slice(0, 200) });
    });
    setHandler(pauseSignal, () => post({ is: 'pause' }));
    setHandler(resumeSignal, () => post({ is: 'resume' }));
    setHandler(handOverSignal, (by = 'the next night, which took over its reviews') => post({ is: 'handOver', by }));
    setHandler(requestSignal, (value) =>
      post({ is: 'request', id: String(field(value, 'id')), request: field(value, 'request') }),
    );
    setHandler(joinSignal, (guest) => {
      if (guest?.nightId === nightId) post({ is: 'join', queue: guest.queue, slots: guest.slots });
    });
    setHandler(newsSignal, (news) => {
      if (news?.nightId === nightId) post({ is: 'news', ...news });
    });
    CancellationScope.current().cancelRequested.catch(() =>
      post({ is: 'stop', now: true, by: 'a cancellation in Temporal' }),
    );
  }

  holdsStop(): boolean {
    return this.letters.some(({ is }) => is === 'stop');
  }
}

const field = (value: unknown, name: string): unknown =>
  typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[name] : undefined;
