import { limitFunction } from 'p-limit';
import type { CiReport } from '../domain/ci-watch.js';
import { ciFollowUp, type FollowUp, wasTried } from '../domain/follow-up.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import type { LineUp } from '../domain/rehearsal.js';
import type { TaskStep } from '../domain/task.js';
import { readCi } from '../forge/github/ci.js';
import { replyInThread } from '../forge/github/threads.js';
import type { Night } from '../night/night.js';
import { renderReply } from '../report/pull.js';

const AT_ONCE = 4;
const MAX_AT_A_TIME = 40;

/** What CI says of these published heads. One that cannot be asked now is asked again later. */
export function askCi(night: Night, due: LineUp): Promise<CiReport[]> {
  const { github, store } = night;
  const ask = async ({ number, head }: LineUp[number]): Promise<CiReport> => {
    const task = night.task(number);
    const unread = (error: unknown): undefined => {
      const text = `Its CI could not be read: ${messageOf(error)} ${(error instanceof Refusal && error.repair) || ''}`;
      store.mention(`ci:${number}:${head}:unread`, { type: 'note', task: number, text: text.trim() });
    };
    // A branch that is not pushed has no CI, whatever its PR has.
    const ci = github && task.pr && task.pushed ? await readCi(github, head).catch(unread) : undefined;
    if (!ci) return { number, head };
    const { state, failed } = ci;
    const names = failed.map(({ name }) => name).join(', ');
    if (task.head === head && task.ci !== state)
      await store.add(
        `ci:${number}:${head}:${state}`,
        { type: 'task', task: number, set: { ci: state } },
        ...(state === 'red' ? [{ type: 'note' as const, task: number, text: `CI failed: ${names}` }] : []),
      );
    const repair = state === 'red' ? ciFollowUp(failed) : undefined;
    return { number, head, state, repair: repair && !wasTried(repair, task.followUps) ? repair : undefined };
  };
  return Promise.all(due.slice(0, MAX_AT_A_TIME).map(limitFunction(ask, { concurrency: AT_ONCE })));
}

export interface Reply {
  thread: NonNullable<FollowUp['threads']>[string];
  /** Set when the comment led to a change. */
  commit?: string;
  how?: string;
}

export async function reply({ github, redactor }: Night, _: TaskStep, replies: Reply[]): Promise<void> {
  if (!github) return;
  for (const { thread, ...said } of replies) await replyInThread(github, thread, redactor.published(renderReply(said)));
}
