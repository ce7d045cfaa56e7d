import type { Session } from '../domain/briefing.js';
import type { Outage } from '../domain/outage.js';
import type { Reading } from './adapter.js';
import { describeCall } from './adapter.js';
import { answerIn } from './answer.js';
import { type ClaudeLimit, type ClaudeResult, claudeEventSchema } from './claude-events.js';
import { ClaudeSpend } from './claude-spend.js';
import { readEvents } from './lines.js';
import { blockedHost, noCredit, unknownModel } from './repairs.js';

/** The result, or a refused login that it would go on retrying for minutes. */
export const CLAUDE_LAST_LINE =
  '^\\{(?!"type":"(assistant|user|system)").*"type":"result"|^\\{"type":"system","subtype":"api_retry".*"error_status":401';

interface ApiError {
  kind: string;
  status?: number | null;
  message: string;
}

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
        error = { kind, status, message: `The model's API failed: ${status ?? 'no connection'} (${kind})` };
      }
    } else if (event.type === 'assistant') {
      const message = event.message.content[0]?.text ?? '';
      error = event.error ? { kind: event.error, status: event.api_error_status, message } : undefined;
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
  return {
    finished,
    answer: result?.structured_output ?? answerIn(result?.result ?? ''),
    outage: error && !finished ? classify(error, limit, loginRepair) : undefined,
    failure: result?.is_error ? failureOf(result) : undefined,
    forgotten: Boolean(resumed && result?.is_error && (!id || result.startup_failure_reason || error?.status === 400)),
    session: id ? { id, cost: spend.total } : undefined,
    spend: spend.sum(),
    denials: result?.permission_denials.map((denial) => ({ call: describeCall(denial.tool_name, denial.tool_input) })),
  };
}

function classify(
  { kind, status, message }: ApiError,
  limit: ClaudeLimit | undefined,
  repair: string,
): Outage | undefined {
  if (kind === 'rate_limit') {
    const reset = limit?.status === 'rejected' ? limit.resetsAt : undefined;
    return { cause: 'limit', message, retryAt: reset ? new Date(reset * 1000).toISOString() : undefined };
  }
  if (kind === 'billing_error') return noCredit(message);
  if (kind === 'model_not_found') return unknownModel(message);
  if (message.includes('blocked by network allowlist')) return blockedHost(message);
  if (kind === 'authentication_failed' || status === 401 || status === 403) return { cause: 'login', message, repair };
  const ourFault = kind === 'invalid_request' || kind === 'max_output_tokens' || status === 400 || status === 413;
  return ourFault ? undefined : { cause: 'outage', message };
}

function failureOf({ subtype, errors, result }: ClaudeResult): Reading['failure'] {
  const message = errors.join('; ') || result || subtype;
  if (subtype === 'error_max_budget_usd') return { cause: 'budget', message };
  return { cause: subtype === 'error_max_structured_output_retries' ? 'invalid' : 'crashed', message };
}
