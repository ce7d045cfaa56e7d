import { ApplicationFailure, type WorkflowInterceptorsFactory, workflowInfo } from '@temporalio/workflow';
import { z } from 'zod';
import { fromAnyone, isKeyless, NO_KEY, stampOf } from '../domain/keyless.js';
import { taskWorkflowId } from '../domain/task.js';
import { internalSignal } from './messages.js';

// Part of the workflows only on a server that others can reach. They may stop, skip, pause and resume, as they may
// terminate. Whatever starts work or says how it went must come with the key.

export const interceptors: WorkflowInterceptorsFactory = () => ({
  inbound: [
    {
      async execute(input, next) {
        if (!mayStart(input.args[0])) throw refusal();
        return next(input);
      },
      handleSignal: (input, next) =>
        next(input.signalName === internalSignal.name ? input : { ...input, args: input.args.map(fromAnyone) }),
      validateUpdate(input, next) {
        if (!isStamped(input)) throw refusal();
        next(input);
      },
      // A history can say that an update was accepted, whoever wrote it.
      async handleUpdate(input, next) {
        if (!isStamped(input)) throw refusal();
        return next(input);
      },
    },
  ],
  outbound: [
    {
      scheduleActivity: (input, next) => next(input).then(unlessKeyless),
      async startChildWorkflowExecution(input, next) {
        const [started, result] = await next(input);
        const checked = result.then(unlessKeyless);
        // Nothing awaits the result of a child that did not start.
        checked.catch(() => {});
        return [started, checked];
      },
    },
  ],
});

function mayStart(input: unknown): boolean {
  const { workflowType, workflowId, parent } = workflowInfo();
  // It takes no input, and its step starts a night only when that is due.
  if (workflowType === 'scheduledStart') return true;
  if (input === undefined || isKeyless(input)) return false;
  if (workflowType !== 'task') return true;
  // An earlier run's input can be copied, but only the night is the night.
  const { slug } = z.object({ slug: z.string() }).safeParse(input).data ?? {};
  return parent !== undefined && slug !== undefined && workflowId === taskWorkflowId(parent.workflowId, slug);
}

const isStamped = ({ args, updateId }: { args: unknown[]; updateId: string }): boolean =>
  z.object({ stamp: z.literal(stampOf(workflowInfo().runId, updateId)) }).safeParse(args[0]).success;

function unlessKeyless(result: unknown): unknown {
  if (isKeyless(result)) throw refusal();
  return result;
}

const refusal = (): ApplicationFailure => ApplicationFailure.nonRetryable(NO_KEY);
