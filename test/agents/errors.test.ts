import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { classify } from '../../src/agents/api-error.js';
import { signatureOf } from '../../src/domain/outage.js';
import { writeFiles } from '../support/repo.js';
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
    ['codex', "a firewall's 403, which a ping must confirm", 'unknown', { status: 403 }],
    ['codex', 'a new error', 'unknown', codexEnds('response.failed', { error: { code: 'new', message: 'No.' } })],
  ])('%s meets %s, which reads as: %s', async (agent, _, kind, given) => {
    move = given;
    expect(kindOf(await place.run(`t1.${++runs}x`, AGENTS[agent], review()))).toBe(kind);
  });
});

test("a 401 from Codex's workspace routing is a fault of its login, which is refreshed first", async () => {
  let refreshes = 0;
  const backend = createServer((request, response) => {
    refreshes += Number(request.url === '/token');
    response.writeHead(401).end('{}');
  });
  await once(backend.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${backend.address().port}`;
  const { run, env } = await scripted(undefined, { env: { CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/token` } });
  const claims = { exp: 4e9, 'https://api.openai.com/auth': { chatgpt_account_id: 'a' } };
  const token = `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;
  const tokens = { id_token: token, access_token: token, refresh_token: 'dummy-refresh', account_id: 'a' };
  writeFiles(env.HOME, {
    '.codex/auth.json': JSON.stringify({ tokens, last_refresh: new Date().toISOString() }),
    '.codex/config.toml': `model_provider = "own"
chatgpt_base_url = "${url}/backend-api"
[model_providers.own]
name = "OpenAI"
base_url = "${url}/backend-api/codex"
requires_openai_auth = true
stream_max_retries = 0
`,
  });
  const { outage } = await run('t1.a', AGENTS.codex, review());
  expect(outage).toMatchObject({ cause: 'login', message: expect.stringContaining('workspace routing') });
  expect(refreshes).toBeGreaterThan(0);
});

test.each([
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
