import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { runNight } from '../support/night.js';

const ANSWERS_COUNT = ['Never exits', 'Leaves a child', 'Prints 50 MB', 'Has a 200 KB text'];
const COSTS_AN_ATTEMPT = [
  ['Goes silent', 'It went silent'],
  ['Outruns its limit', 'It outran its time limit'],
  ['Waits on stdin', 'It exited with status 1'],
  ['Answers garbage', 'It ended with no JSON answer'],
];
const TODO = [...COSTS_AN_ATTEMPT.map(([title]) => title), 'Always answers garbage', ...ANSWERS_COUNT];
// Each leftover sleeps for this many seconds, by which it can be found.
const mark = String(randomInt(1e8, 1e9));

async function agent({ step, title, nth, task, data, write, sleep }) {
  if (step !== 'implement' || (nth > 1 && title !== 'Always answers garbage')) return undefined;
  const { execSync, spawn } = await import('node:child_process');
  const answer = { outcome: 'complete' };
  spawn('sleep', [data], { stdio: 'inherit', detached: true }).unref();
  write(`first-run-${task.number}.txt`, 'begun\n');
  if (title === 'Never exits') console.log(JSON.stringify(answer));
  if (title === 'Never exits' || title === 'Goes silent') await sleep(600_000);
  if (title === 'Prints 50 MB') console.log(`${'x'.repeat(99)}\n`.repeat(500_000));
  if (title === 'Waits on stdin') execSync('read answer', { stdio: 'inherit' });
  for (; title === 'Outruns its limit'; await sleep(500)) console.log('Working');
  return title.includes('garbage') ? '\u0000 All done! {"outcome"' : answer;
}

let night;
const numberOf = (title) => TODO.indexOf(title) + 1;

beforeAll(async () => {
  const todo = `${TODO.map((title) => `- [ ] ${title}\n`).join('')}${`  ${'word '.repeat(19)}end.\n`.repeat(2020)}`;
  night = await runNight({ todo, agent, data: mark, settings: { limits: { silence: '10s', agent: '20s' } } });
});

test.each(ANSWERS_COUNT)('%s: the answer counts', (title) => {
  expect(night.task(numberOf(title)).status).toBe('done');
  expect(night.steps(numberOf(title))).toEqual(['implement', 'review', 'challenge']);
});

test('a long task reaches the agent whole', () => {
  expect(night.calls(numberOf('Has a 200 KB text'))[0].task.body.length).toBeGreaterThan(199_000);
});

test.each(COSTS_AN_ATTEMPT)('%s: one fresh run in the same worktree finishes the task', (title, why) => {
  const number = numberOf(title);
  expect(night.steps(number)).toEqual(['implement', 'implement', 'review', 'challenge']);
  expect(night.calls(number)[1].prompt).toContain(why);
  expect(night.originGit('ls-tree', '--name-only', night.task(number).branch)).toContain(`first-run-${number}.txt`);
});

test('an agent that stops early twice blocks its own task and no other', () => {
  const task = numberOf('Always answers garbage');
  expect(night.record.blockers).toMatchObject([
    { task, cause: expect.stringContaining('no JSON answer'), attempts: [expect.any(String), expect.any(String)] },
  ]);
  expect(night.record.status).toBe('complete');
});

test('no process outlives its job', () => {
  expect(execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' })).not.toContain(`sleep ${mark}`);
});
