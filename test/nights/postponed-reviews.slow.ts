import { prepareNight, runNight } from '../support/night.js';
import { reaches } from '../support/steering.js';

const section = (night, title) => night.log.split(`## ${title}\n`)[1].split('\n## ')[0];
const byRole = (night, role, number) => night.calls(number).filter((call) => call.role === role);

describe('a reviewer that reaches its limit and comes back', () => {
  let night;
  let waiting;

  // Task 1 has three units, of which the reviewer sees the first. Task 2 is stacked on it.
  async function agent({ step, role, number, nth, scope, raised, until, write, folder, unavailable }) {
    if (step === 'plan') return { tasks: [{ number: 2, dependsOn: [1] }] };
    if (step === 'implement' && number === 1) {
      write(`unit-${nth}.txt`, 'unit\n');
      return { outcome: nth < 3 ? 'unit' : 'complete', commit: `feat: unit ${nth}` };
    }
    if (step === 'fix' && number > 2) return { outcome: 'complete' };
    const changes = (title, kind) => ({ verdict: 'changes', findings: [{ title, kind }] });
    if (role === 'standIn' && number === 3) return changes('Clumsy', 'defect');
    if (role !== 'reviewer' || step === 'ping') return undefined;
    if (number === 1 && step === 'review' && nth === 1) return write(`${folder}/seen`, '');
    // Once any task has met the limit, the reviewer is asked for none.
    await until('seen');
    if (!raised('back')) unavailable(new Date(Date.now() + 4000).toISOString());
    if (number === 1 && scope === 'unit' && !raised('found')) {
      write(`${folder}/found`, '');
      return changes('Off by one', 'defect');
    }
    if (number === 3 && step === 'review') return changes('Noisy', 'defect');
    return number === 4 ? changes('Wrong', 'breaks-task') : undefined;
  }

  beforeAll(async () => {
    night = await runNight({
      github: true,
      todo: ['Parent', 'Child', 'Imperfect', 'Wrong'],
      agent,
      settings: { agents: { standIn: 'standIn' } },
    });
    const numbers = [1, 2, 3, 4];
    waiting = structuredClone({
      ...{ record: night.record, log: night.log, exitCode: night.exitCode, pending: section(night, 'Reviews pending') },
      pulls: numbers.map((number) => ({ ...night.pull(number) })),
      worktrees: numbers.map(night.hasWorktree),
    });
    night.raise('back');
    await night.ended();
  });

  test('work goes on with the stand-in, and is published as pending', () => {
    expect([waiting.exitCode, waiting.record.status]).toEqual([0, 'waiting']);
    expect(waiting.record.tasks).toMatchObject(Array(4).fill({ status: 'done', reviewsPending: true }));
    expect(waiting.worktrees).toEqual([true, true, true, true]);
    for (const { body } of waiting.pulls) expect(body).toMatch(/^> \*\*Codex review pending/);
    expect(waiting.record.tasks[0].reviews).toEqual({ reviewer: 1, standIn: 2, challenge: 0 });
    expect(waiting.log).toMatch(/\| 1 \+ 2 \w+, pending \|/);
    expect(byRole(night, 'standIn').filter(({ step }) => step === 'challenge')).toEqual([]);
  });

  test('the log of a waiting night has its summary, its rehearsal and the last reviewed commit', () => {
    expect(waiting.log).toContain('waiting for Codex');
    expect(waiting.log).toContain('Merge in this order');
    expect(waiting.record.rehearsal).toMatchObject({ result: 'green', order: [1, 2, 3, 4] });
    expect(waiting.pending).toContain(night.git('rev-parse', `${waiting.record.tasks[0].head}~2`).slice(0, 10));
    expect(waiting.pending).toContain('exit status 75');
  });

  test('the catch-up reviews the missed commits in one run, then the branch, then challenges it', () => {
    const missedFrom = night.git('rev-parse', `${waiting.record.tasks[0].head}~2`);
    expect(night.calls(1).slice(-4)).toMatchObject([
      { role: 'reviewer', step: 'review', scope: 'unit', base: missedFrom },
      { step: 'fix', findings: [{ title: 'Off by one' }] },
      { role: 'reviewer', step: 'review', scope: 'branch', base: night.base },
      { role: 'reviewer', step: 'challenge' },
    ]);
  });

  test('the fix goes to the same PR, the stacked child takes it in, and the bodies are updated', () => {
    expect(night.hub.pulls).toHaveLength(4);
    const [parent, child] = [1, 2].map((number) => night.originGit('rev-parse', night.task(number).branch));
    expect(night.originGit('rev-parse', `${parent}~1`)).toBe(waiting.record.tasks[0].head);
    expect(night.originGit('merge-base', parent, child)).toBe(parent);
    for (const number of [1, 2, 3]) {
      expect(night.task(number)).toMatchObject({ status: 'done', reviewsPending: false, challenge: 'approve' });
      expect(night.pull(number).body).not.toContain('pending');
      expect(night.hasWorktree(number)).toBe(false);
    }
    expect(night.record.status).toBe('complete');
    expect(night.hub.violations).toEqual([]);
  });

  test("the stand-in's standing findings stay beside the reviewer's", () => {
    expect(night.task(3).standing).toEqual(['Clumsy', 'Noisy']);
  });

  test('a late finding that breaks the task, and cannot be fixed, blocks its PR', () => {
    expect(night.task(4)).toMatchObject({ status: 'blocked', reviewsPending: false });
    expect(night.pull(4).title).toMatch(/^\[blocked\] feat: /);
    expect(night.record.mergeOrder).not.toContain(4);
  });
});

test('a night whose last task ends during a catch-up is rehearsed before it says that it waits', async () => {
  const night = await prepareNight({
    todo: ['Catch up', 'End meanwhile'],
    settings: { agents: { standIn: false } },
    agent: async ({ step, role, number, raised, until, write, folder, unavailable }) => {
      if (step === 'implement' && number === 2) await until('catching up');
      if (role !== 'reviewer' || step === 'ping') return;
      if (number === 1 && raised('published')) {
        write(`${folder}/catching up`, '');
        await until('ended');
      }
      unavailable(new Date(Date.now() + (raised('ended') ? 3_600_000 : 0)).toISOString());
    },
  });
  const running = night.cli('start', '--wait', '--json');
  await reaches(night, 1, 'done');
  night.raise('published');
  await reaches(night, 2, 'done');
  night.raise('ended');
  expect(JSON.parse((await running).stdout)).toMatchObject({ status: 'waiting', rehearsal: { order: [1, 2] } });
});
