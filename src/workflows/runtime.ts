import { defaultPayloadConverter } from '@temporalio/common';
import {
  CancellationScope,
  ContinueAsNew,
  proxySinks,
  type Sinks,
  setDefaultSignalHandler,
  upsertSearchAttributes,
  type WorkflowInterceptorsFactory,
  workflowInfo,
} from '@temporalio/workflow';
import { z } from 'zod';
import { RUN_HEADER } from '../domain/reset.js';
import { internalSignal, STATUS_ATTRIBUTE } from './messages.js';

// What nights and tasks need alike. Each workflow has its own copy of a module's state.

export interface ResetSinks extends Sinks {
  reset: { refuse(): void };
}

let fail: (error: unknown) => void;
const fault = new Promise<never>((_, reject) => {
  fail = reject;
});

export const interceptors: WorkflowInterceptorsFactory = () => ({
  inbound: [
    {
      execute(input, next) {
        const { runId, originalExecutionRunId } = workflowInfo();
        if (runId === originalExecutionRunId) return Promise.race([next(input), fault]).catch(showFault);
        // A Reset rewinds the history, but not the worktree, the branch or the agent. A workflow cannot end itself
        // where its history says otherwise, so the worker does that.
        proxySinks<ResetSinks>().reset.refuse();
        return fault;
      },
    },
  ],
  outbound: [
    {
      // A Reset also hands the old run's open activities to the new one.
      scheduleActivity: (input, next) =>
        next({
          ...input,
          headers: { ...input.headers, [RUN_HEADER]: defaultPayloadConverter.toPayload(workflowInfo().runId) },
        }),
    },
  ],
});

function showFault(error: unknown): never {
  if (!(error instanceof ContinueAsNew)) showInList('stopped');
  throw error;
}

/** For work that nothing awaits. Its failure ends the workflow, where an unhandled one would hang it. */
export function inBackground(work: () => Promise<unknown>): void {
  CancellationScope.nonCancellable(work).catch(fail);
}

/** A cancellation cancels nothing by itself: it is one more way to ask for a stop. */
export function onCancellation(stop: () => void): void {
  CancellationScope.current().cancelRequested.catch(stop).catch(fail);
}

/** Takes this night's internal messages, and the name of any other signal that has no handler. */
export function onMessage<T>(
  nightId: string,
  schema: z.ZodType<T>,
  take: (message: T) => void,
  refuse: (signal: string) => void,
): void {
  const envelopeSchema = z.object({ nightId: z.string(), message: schema });
  setDefaultSignalHandler((name, input) => {
    const envelope = name === internalSignal.name ? envelopeSchema.safeParse(input).data : undefined;
    if (!envelope) refuse(name.slice(0, 50));
    else if (envelope.nightId === nightId) take(envelope.message);
  });
}

/** Shows a status in the workflow list, on a server that has our search attributes. */
export function showInList(status: string): void {
  const shown = workflowInfo().typedSearchAttributes.get(STATUS_ATTRIBUTE);
  if (shown !== undefined && shown !== status) upsertSearchAttributes([{ key: STATUS_ATTRIBUTE, value: status }]);
}

/** One line for the Web UI's Markdown, in which it makes no link, image or emphasis. */
export const asPlainText = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .slice(0, 300)
    .replace(/[\\[<`*_~&]/g, '\\$&');

/** The same as code, whose quotes the Web UI leaves straight. */
export const asCode = (text: string): string => `\`${text.replace(/[\s`]+/g, ' ')}\``;
