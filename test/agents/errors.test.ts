import fc from 'fast-check';
import { classify } from '../../src/agents/api-error.js';
import { signatureOf } from '../../src/domain/outage.js';
import { review, scripted } from './support.js';

const AGENTS = {
  claude: { kind: 'claude' },
  codex: { kind: 'codex' },
  pi: { kind: 'pi', provider: 'scripted', model: 'scripted' },
};
const kindOf = ({ outage, failure, cause }) =>
  cause ?? failure?.cause ?? (outage.cause === 'limit' && outage.repair ? 'account' : outage.cause);

const message = 'You have reached your specified API usage limits. You will regain access on 2030-02-01 at 00:00 UTC.';
const CAP = { status: 400, error: { type: 'invalid_request_error', message } };
const codexEnds = (type, response) => ({ events: [{ type, response: { id: 'r', ...response } }] });
const REFUSAL = {
  events: [
    { type: 'message_start', message: { id: 'm', role: 'assistant', model: 'm', content: [], usage: {} } },
    { type: 'message_delta', delta: { stop_reason: 'refusal' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ],
};
const NO_CREDITS = { 'x-codex-rate-limit-reached-type': 'workspace_owner_credits_depleted' };

describe('the real CLIs', () => {
  let place;
  let move;
  let runs = 0;
  beforeAll(async () => {
    place = await scripted(() => move);
  });

  test.each([
    ['claude', 'a spend cap', 'account', CAP],
    ['claude', 'a refusal', 'refused', REFUSAL],
    ['pi', 'a spend cap', 'account', CAP],
    ['codex', 'a policy', 'refused', { status: 400, error: { code: 'cyber_policy', message: 'Any words.' } }],
    ['codex', 'a flagged prompt', 'refused', codexEnds('response.failed', { error: { code: 'invalid_prompt' } })],
    [
      'codex',
      'a filtered answer',
      'refused',
      codexEnds('response.incomplete', { incomplete_details: { reason: 'content_filter' } }),
    ],
    ['codex', 'no credits', 'account', { status: 429, error: { type: 'usage_limit_reached' }, headers: NO_CREDITS }],
    ['codex', 'a free plan', 'account', { status: 429, error: { type: 'usage_not_included' } }],
    ['codex', 'a usage limit', 'limit', { status: 429, error: { type: 'usage_limit_reached' } }],
    ['codex', 'an overload', 'outage', { status: 503, error: { code: 'server_is_overloaded' } }],
    ['codex', 'a new error', 'unknown', codexEnds('response.failed', { error: { code: 'new', message: 'No.' } })],
  ])('%s meets %s, which reads as: %s', async (agent, _, kind, given) => {
    move = given;
    expect(kindOf(await place.run(`t1.${++runs}x`, AGENTS[agent], review()))).toBe(kind);
  });
});

test.each([
  ['workspace routing discovery unauthorized (401)', 'login'],
  ['unexpected status 402 Payment Required: top up', 'account'],
  ['429 {"error":{"code":"insufficient_quota","type":"rate_limit_error"}}', 'account'],
  ['Provider finish_reason: content_filter', 'refused'],
  ['{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}', 'outage'],
  ['stream disconnected before completion: stream closed before response.completed', 'outage'],
  ['Connection error.', 'outage'],
  ['451 This connection is not served in your region', 'unknown'],
  ['An unknown error occurred', 'unknown'],
])('"%s" reads as: %s', (message, kind) => {
  expect(kindOf(classify({ message }, 'Log in'))).toBe(kind);
});

const words = fc
  .array(
    fc.constantFrom('usage limit', 'connection', 'overloaded', 'log in again', 'model not found', 'zork', '{', '}'),
  )
  .map((all) => all.join(' '));

test('whatever the words, a server error is waited out, and a request that was turned down is not', () => {
  const property = fc.property(fc.integer({ min: 400, max: 599 }), words, (status, text) => {
    const { outage, failure } = classify({ message: `${status} ${text}` }, 'Log in');
    expect(outage ?? failure).toBeDefined();
    expect(Boolean(outage && !outage.repair)).toBe(status >= 500 || status === 408 || status === 429);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a code outweighs any status and words', () => {
  const property = fc.property(fc.option(fc.integer({ min: 400, max: 599 })), words, (status, message) => {
    expect(kindOf(classify({ message, status, codes: ['cyber_policy'] }, ''))).toBe('refused');
    expect(kindOf(classify({ message, status, codes: ['billing_error'] }, ''))).toBe('account');
  });
  fc.assert(property, { seed: 1 });
});

test('one error has one signature, whatever its ids', () => {
  const signature = (status, id) => signatureOf(`API Error: ${status} No, request id: ${id}`);
  const property = fc.property(fc.uuid(), (id) => signature(400, id) === signature(400, 'req_011CZ'));
  fc.assert(property, { seed: 1 });
  expect(signature(400, 'a1')).not.toBe(signature(409, 'a1'));
});
