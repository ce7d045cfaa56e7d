import { pointAgentsAt, startModel } from '../support/model.js';
import { runNight, serviceEnv } from '../support/night.js';

const env = serviceEnv();

/** A night whose implementer is the real Claude Code, on a subscription. */
async function subscribed(todo, script, settings = {}) {
  const model = await startModel(script);
  const night = await runNight({
    todo,
    env: { ...pointAgentsAt(model, env), CLAUDE_CODE_OAUTH_TOKEN: 'dummy-subscription-token' },
    settings: {
      parallel: 1,
      ...settings,
      agents: { implementer: { kind: 'claude' }, planner: 'planner', ...settings.agents },
    },
  });
  return { night, requests: model.requests.filter(({ step }) => step !== 'ping') };
}

const limitHeaders = (values) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, `${value}`]),
  );
const inSeconds = (seconds) => Math.ceil(Date.now() / 1000) + seconds;
const usageLimit = (reset) => ({
  status: 429,
  error: { type: 'rate_limit_error' },
  headers: limitHeaders({ status: 'rejected', 'representative-claim': 'five_hour', reset }),
});
const write = { write: { 'work.txt': 'remember-me\n' } };
const done = { answer: { outcome: 'complete' } };

test('a usage limit is slept out in the same conversation, and the weekly allowance then starts no more', async () => {
  let reset;
  let resumedAt;
  const { night, requests } = await subscribed(['One', 'Two'], ({ step, run, turn }) => {
    if (step !== 'implement') return undefined;
    if (run === 0 && turn === 0) return write;
    reset ??= inSeconds(4);
    if (run === 0) return usageLimit(reset);
    resumedAt = Date.now();
    return {
      ...done,
      headers: limitHeaders({ status: 'allowed', '7d-utilization': 0.85, '7d-reset': inSeconds(86_400) }),
    };
  });
  expect(night.statuses).toEqual(['done', 'stopped']);
  expect(resumedAt).toBeGreaterThanOrEqual(reset * 1000);
  expect(JSON.stringify(requests.at(-1).body)).toContain('remember-me');
  expect(night.log).toMatch(/Ended early.*limits\.usage: 85%/);
  expect(night.record.billed).toBe(0);
  expect(night.log).toContain('API-equivalent');
});

test('a weekly allowance that is used up at bedtime starts no task', async () => {
  const headers = limitHeaders({ status: 'allowed', '7d-utilization': 0.9, '7d-reset': inSeconds(86_400) });
  const { night, requests } = await subscribed(['One'], () => ({ answer: {}, headers }), {
    agents: { planner: { kind: 'claude' } },
  });
  expect([night.statuses, requests.map(({ step }) => step)]).toEqual([['stopped'], ['plan']]);
  expect(night.log).toMatch(/Ended early.*limits\.usage: 90%/);
});

test('paid overage starts nothing new', async () => {
  const headers = limitHeaders({ status: 'rejected', 'overage-status': 'allowed', reset: inSeconds(3600) });
  const { night, requests } = await subscribed(['One', 'Two'], ({ step, turn }) =>
    step === 'implement' ? { ...(turn === 0 ? write : done), headers } : undefined,
  );
  expect(night.statuses).toEqual(['stopped', 'stopped']);
  expect(requests).toHaveLength(2);
  expect(night.log).toMatch(/Ended early.*limits\.overage/);
});

test('a login that is lost makes one entry under Needs you, and blocks no task', async () => {
  const { night, requests } = await subscribed(
    ['One', 'Two', 'Three'],
    ({ step }) => (step === 'ping' ? undefined : { status: 401, error: { type: 'authentication_error' } }),
    { parallel: 2 },
  );
  expect([night.statuses, night.record.blockers]).toEqual([['stopped', 'stopped', 'stopped'], []]);
  expect(night.record.needsYou).toMatchObject([{ text: expect.stringContaining('claude setup-token') }]);
  expect(requests.filter(({ title }) => title === 'Three')).toEqual([]);
});
