import { pointAgentsAt, startModel } from '../support/model.js';
import { prepareNight, serviceEnv } from '../support/night.js';

/** A night of the real CLIs, in which `night.trouble` may answer in the model's place. */
async function realNight(todo, agents, more = {}) {
  const model = await startModel((asked) => {
    const works = asked.step === 'implement' && asked.turn === 0;
    return night.trouble?.(asked) ?? (works ? { write: { [`${asked.title}.txt`]: 'Done\n' } } : undefined);
  });
  const night = await prepareNight({
    env: pointAgentsAt(model, serviceEnv()),
    todo,
    settings: { parallel: 1, agents: { reviewer: { kind: 'codex' }, standIn: false, ...agents }, ...more },
  });
  return Object.assign(night, { model, entries: () => night.record.needsYou });
}

/** Gives the error from the first request of a step on, to pings too. */
function from(first, error, api) {
  let begun = false;
  return (asked) => {
    begun ||= asked.step === first;
    return begun && (!api || asked.api === api) ? error : undefined;
  };
}

const CLAUDE = { kind: 'claude', model: 'sonnet' };
const PI = { kind: 'pi', provider: 'scripted', model: 'scripted' };
const badRequest = (message) => ({ status: 400, error: { type: 'invalid_request_error', message } });
const CAP = 'You have reached your specified API usage limits.';
const FROZEN = 'Your tenancy is frozen.';
const FOUR = ['One', 'Two', 'Three', 'Four'];

test.each([
  ['a spend cap', CLAUDE, FOUR, CAP, from('implement', badRequest(CAP))],
  ['a new error, with one task', PI, ['One'], FROZEN, from('implement', badRequest(FROZEN))],
  ['a new error, from the plan on', CLAUDE, ['One', 'Two'], FROZEN, from('plan', badRequest(FROZEN))],
  [
    'a new error that spares pings',
    CLAUDE,
    FOUR,
    FROZEN,
    ({ step }) => (step === 'ping' ? undefined : badRequest(FROZEN)),
  ],
])('%s stops the night with one entry, and the next night goes on', async (_, implementer, todo, words, trouble) => {
  const night = await realNight(todo, { implementer });
  night.trouble = trouble;
  await night.run();
  expect([night.record.status, night.statuses]).toEqual(['stopped', todo.map(() => 'stopped')]);
  expect(night.entries()).toMatchObject([{ text: expect.stringContaining(words) }]);
  night.trouble = undefined;
  await night.run();
  expect([night.statuses, night.entries()]).toEqual([todo.map(() => 'done'), []]);
});

test("a content filter flags one task and another's review, and a retry clears both", async () => {
  const night = await realNight(['One', 'Two', 'Three'], { implementer: { kind: 'codex' } });
  night.trouble = ({ step, title }) =>
    ['plan undefined', 'implement One', 'challenge Two'].includes(`${step} ${title}`)
      ? { status: 400, error: { code: 'cyber_policy', message: step === 'challenge' ? 'Review flagged.' : 'Flagged.' } }
      : undefined;
  await night.run();
  await night.ended();
  expect(night.statuses).toEqual(['stopped', 'done', 'done']);
  expect(night.entries().map(({ task }) => task)).toEqual([1, 2]);
  night.trouble = undefined;
  // The reopened night also asks for the review that it had left.
  expect(await night.cli('retry', '1')).toMatchObject({ exitCode: 0 });
  await night.until(({ tasks }) => tasks.every(({ challenge }) => challenge === 'approve'));
  await night.ended();
  expect(night.entries()).toEqual([]);
});

test('a reviewer with no plan has an entry with the repair, until it is back', async () => {
  const night = await realNight(['One', 'Two'], { implementer: CLAUDE }, { limits: { retry: '1s' } });
  night.trouble = from('review', { status: 429, error: { type: 'usage_not_included' } }, 'openai');
  await night.run();
  expect(night.entries()).toMatchObject([{ text: expect.stringMatching(/upgrade to Plus.*change the plan/) }]);
  night.trouble = undefined;
  await night.ended();
  expect([night.entries(), night.task(2).challenge]).toEqual([[], 'approve']);
});

test('an error with no status is waited out for a while, and then ends the night', async () => {
  const night = await realNight(['One'], { implementer: { kind: 'codex' } }, { limits: { retry: '100ms' } });
  const error = { code: 'new', message: FROZEN };
  night.trouble = from('implement', { events: [{ type: 'response.failed', response: { id: 'r', error } }] });
  await night.run();
  expect(night.statuses).toEqual(['stopped']);
  expect(night.model.requests.filter(({ step }) => step === 'implement').length).toBeGreaterThanOrEqual(5);
  expect(night.entries()).toMatchObject([{ text: expect.stringContaining(FROZEN) }]);
});

test('a program that crashes on each task in the same way blocks none', async () => {
  const night = await prepareNight({
    github: true,
    todo: ['One', 'Two'],
    settings: { parallel: 1 },
    agent: ({ step, write, raised, number }) => {
      if (step !== 'implement' || raised('back')) return undefined;
      write(`half-${number}.txt`, 'Half\n');
      console.error('The licence has run out.');
      process.exit(1);
    },
  });
  await night.run();
  expect(night.statuses).toEqual(['stopped', 'stopped']);
  expect(night.record.needsYou).toMatchObject([{ text: expect.stringContaining('The licence has run out.') }]);
  night.raise('back');
  await night.run();
  expect(night.statuses).toEqual(['done', 'done']);
  expect(night.pull(1).title).not.toContain('blocked');
});

test("an objective's planner at a spend cap has one entry", async () => {
  const night = await realNight([], { implementer: CLAUDE });
  night.trouble = ({ body }) => (JSON.stringify(body).includes('killTest') ? badRequest(CAP) : undefined);
  await night.run('--objective', 'Make it smaller', '--measure', 'echo 10', '--target', '<= 5');
  expect(night.entries()).toMatchObject([{ text: expect.stringContaining(CAP) }]);
});
