import { ApplicationFailure, Context } from '@temporalio/activity';
import { messageOf, Refusal } from '../domain/refusal.js';
import { GitHubUnavailable } from '../github/errors.js';
import type { Redactor } from '../secrets/redact.js';

const HEARTBEAT_MS = 4000;

const running = new Map<string, Promise<unknown>>();

/** One attempt of an activity. Nothing leaves it unredacted, and it joins an earlier attempt that still runs here. */
export async function attempt<T>(action: () => Promise<T>, redactor?: Redactor): Promise<T> {
  const context = Context.current();
  const key = `${context.info.workflowExecution?.runId}/${context.info.activityId}`;
  const result = (running.get(key) as Promise<T> | undefined) ?? action().finally(() => running.delete(key));
  running.set(key, result);
  const heart = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    const value = await result;
    return redactor ? redactor.deep(value) : value;
  } catch (error) {
    const message = `${messageOf(error)} ${error instanceof Refusal ? (error.repair ?? '') : ''}`.trim();
    const failure = ApplicationFailure.create({
      message: (redactor?.text(message) ?? message).slice(0, 4000),
      nonRetryable: error instanceof Refusal,
      nextRetryDelay: error instanceof GitHubUnavailable ? error.retryAfterMs : undefined,
    });
    throw failure;
  } finally {
    clearInterval(heart);
  }
}
