import type { Session } from '../domain/briefing.js';
import type { Reading } from './adapter.js';
import { describeCall } from './adapter.js';
import { type ApiError, classify } from './api-error.js';
import { type ClaudeLimit, type ClaudeResult, claudeEventSchema } from './claude-events.js';
import { ClaudeSpend } from './claude-spend.js';
import { readEvents } from './lines.js';

/** The result, or a refused login that it would go on retrying for minutes. */
export const CLAUDE_LAST_LINE =
  '^\\{(?!"type":"(assistant|user|system)").*"type":"result"|^\\{"type":"system","subtype":"api_retry".*"error_status":401';

export async function readClaude(stdout: string, loginRepair: string, resumed?: Session): Promise<Reading> {
  const spend = new ClaudeSpend(resumed?.cost ?? 0);
  let id: string | undefined;
  let error: ApiError | undefined;
  let limit: ClaudeLimit | undefined;
  let result: ClaudeResult | undefined;
  for await (const event of readEvents(stdout, claudeEventSchema)) {
    if (event.type === 'system') {
      if (event.subtype === 'init') id = event.session_id;
      if (event.subtype === 'api_retry') {
        const { error: kind = 'unknown', error_status: status } = event;
        // With no status, the request never arrived.
        const codes = [status ? kind : 'connection_failed'];
        error = { codes, status, message: `The model's API failed: ${status ?? 'no connection'} (${kind})` };
      }
    } else if (event.type === 'assistant') {
      const message = event.message.content[0]?.text ?? '';
      error = event.error
        ? { codes: [event.api_error, event.error], status: event.api_error_status, message }
        : undefined;
      spend.message(event.message);
    } else if (event.type === 'rate_limit_event') {
      limit = event.rate_limit_info;
      spend.limit(limit);
    } else if (event.type === 'result') {
      result = { ...event, structured_output: event.structured_output ?? result?.structured_output };
      spend.result(event);
    }
  }
  const finished = result && !result.is_error;
  const codes = [result?.stop_reason, result?.terminal_reason, ...(error?.codes ?? [])];
  const { outage, failure } = error && !finished ? classify({ ...error, codes }, loginRepair) : {};
  if (outage?.cause === 'limit' && limit?.status === 'rejected' && limit.resetsAt)
    outage.retryAt = new Date(limit.resetsAt * 1000).toISOString();
  return {
    finished,
    answer: result?.structured_output ?? undefined,
    message: result?.result ?? undefined,
    outage,
    failure: result?.is_error && !outage && (!failure || result.subtype !== 'success') ? failureOf(result) : failure,
    forgotten: Boolean(
      resumed && result?.is_error && !outage && (!id || result.startup_failure_reason || error?.status === 400),
    ),
    session: id ? { id, cost: spend.total } : undefined,
    spend: spend.sum(),
    denials: result?.permission_denials.map((denial) => ({ call: describeCall(denial.tool_name, denial.tool_input) })),
  };
}

function failureOf({ subtype, errors, result }: ClaudeResult): Reading['failure'] {
  const message = errors.join('; ') || result || subtype;
  if (subtype === 'error_max_budget_usd') return { cause: 'budget', message };
  return { cause: subtype === 'error_max_structured_output_retries' ? 'invalid' : 'crashed', message };
}
