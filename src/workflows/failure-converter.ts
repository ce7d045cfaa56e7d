import { DefaultFailureConverter, type FailureConverter, type ProtoFailure } from '@temporalio/common';
import { RESET_REFUSED } from '../domain/reset.js';

const standard = new DefaultFailureConverter({ encodeCommonAttributes: true });

/** Where payloads are encrypted, so are failures' words. Words that come in the clear may be anyone's, and are dropped. */
export const failureConverter: FailureConverter = {
  errorToFailure: (...args) => standard.errorToFailure(...args),
  failureToError: (failure, ...args) => standard.failureToError(withOwnWords(failure), ...args),
};

const withOwnWords = (failure: ProtoFailure): ProtoFailure => ({
  ...failure,
  message: ownWordsFor(failure),
  stackTrace: '',
  cause: failure.cause && withOwnWords(failure.cause),
});

function ownWordsFor({ message, timeoutFailureInfo }: ProtoFailure): string {
  if (message === RESET_REFUSED) return message;
  return timeoutFailureInfo
    ? 'It timed out.'
    : "Temporal reported a failure, whose cause is in the workflow's history.";
}
