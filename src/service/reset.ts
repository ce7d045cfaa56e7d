import type { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { ApplicationFailure, defaultPayloadConverter } from '@temporalio/common';
import type { ActivityInterceptors, InjectedSinks } from '@temporalio/worker';
import { RESET_REFUSED, RUN_HEADER } from '../domain/reset.js';
import { sendMessage, terminate, unlessEnded } from '../night/temporal.js';
import { memoSchema } from '../workflows/messages.js';
import type { ResetSinks } from '../workflows/runtime.js';

// The worker's half of refusing a Reset. The other is in workflows/runtime.ts.

/** Ends a run that a Reset has made, with the reason. */
export const resetSinks = (client: Client): InjectedSinks<ResetSinks> => ({
  reset: {
    refuse: {
      callDuringReplay: true,
      async fn({ workflowId, runId, parent }) {
        await terminate(client, workflowId, RESET_REFUSED, runId);
        if (!parent) return;
        // It may be an earlier night's task, whose Reset has ended tonight's of the same name.
        const night = await unlessEnded(client.workflow.getHandle(parent.workflowId).describe());
        const nightId = memoSchema.safeParse(night?.memo).data?.nightId;
        if (nightId)
          await sendMessage(client, parent.workflowId, { nightId, message: { type: 'taskReset', workflowId } });
      },
    },
  },
});

/** Refuses an activity that another run asked for. */
export const refuseResetActivities = ({ info }: Context): ActivityInterceptors => ({
  inbound: {
    async execute(input, next) {
      const askedBy = input.headers[RUN_HEADER];
      if (askedBy && defaultPayloadConverter.fromPayload(askedBy) !== info.workflowExecution?.runId)
        throw ApplicationFailure.nonRetryable(RESET_REFUSED);
      return next(input);
    },
  },
});
