import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { review, shellAgent, work, workplace } from './support.js';

const { run, cwd } = workplace();
const DONE = `echo '{"outcome":"complete","cost":0.25}'`;

test('a command agent gets the request of the contract, with a 200 KB task, and may print 50 MB', async () => {
  const task = { number: 3, title: 'Big', body: 'x'.repeat(200_000) };
  const findings = [{ id: 'F1', title: 'Wrong', kind: 'defect' }];
  const agent = shellAgent(`cat > request.json; head -c 50000000 /dev/zero | tr '\\0' x; echo; ${DONE}`);
  const result = await run('t3.fix', agent, work({ step: 'fix', task, reason: 'findings', findings }));
  expect(result).toMatchObject({ end: 'answered', spend: { cost: 0.25, billed: true } });
  expect(JSON.parse(readFileSync(join(cwd, 'request.json'), 'utf8'))).toMatchObject({
    ...{ step: 'fix', job: 't3.fix', base: 'main', task, reason: 'findings', findings },
    prompt: expect.stringContaining('`blocked` is always an acceptable answer'),
    schema: { required: ['outcome'] },
  });
});

test.concurrent.each([
  ['answers and never exits', `${DONE}; sleep 600`, { end: 'answered' }],
  ['answers garbage', 'echo hello', { end: 'failed', cause: 'invalid' }],
  ['answers and then fails', `${DONE}; echo broke >&2; exit 2`, { cause: 'crashed', spend: { cost: 0.25 } }],
  [
    'exits 75',
    `echo '{"retryAt":"2030-01-01T01:00:00+01:00"}'; exit 75`,
    { outage: { retryAt: '2030-01-01T00:00:00.000Z' } },
  ],
])('a command agent that %s', async (name, script, expected) => {
  expect(await run(`t1.${name.replaceAll(' ', '-')}`, shellAgent(script))).toMatchObject(expected);
});

test.concurrent('a line of progress is not taken for a plan', async () => {
  const { run } = workplace({ settings: { limits: { silence: '2s' } } });
  const briefing = { step: 'plan', tasks: [], setup: [], checks: [], allowed: [] };
  const result = await run('plan', shellAgent(`echo '{"progress":1,"tasks":3}'; sleep 600`), briefing);
  expect(result).toMatchObject({ end: 'failed', cause: 'silent' });
});

test('a program that is not installed is unavailable, with the repair', async () => {
  const result = await run('t2.review', { kind: 'command', run: ['no-such-agent'] }, review());
  expect(result.outage).toMatchObject({ cause: 'missing', repair: expect.stringContaining('no-such-agent') });
});
