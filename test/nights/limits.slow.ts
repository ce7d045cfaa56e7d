import { runNight } from '../support/night.js';

describe('an implementer at its limit', () => {
  const limited = ({ role, step, write, unavailable }) => {
    if (role !== 'implementer' || step !== 'implement') return;
    write('half.txt', 'half\n');
    unavailable(new Date(Date.now() + 86_400_000).toISOString());
  };

  test('hands its worktree to the fallback, which takes the later tasks too', async () => {
    const settings = { parallel: 1, agents: { fallback: 'fallback' } };
    const night = await runNight({ todo: ['One', 'Two'], agent: limited, settings });
    const implementers = night.calls().flatMap(({ step, role }) => (step === 'implement' ? [role] : []));
    expect([night.statuses, implementers]).toEqual([
      ['done', 'done'],
      ['implementer', 'fallback', 'fallback'],
    ]);
    expect(night.originGit('show', `${night.task(1).branch}:half.txt`)).toBe('half');
    expect(night.log).toContain('The fallback agent takes over');
  });

  test('at bedtime puts off the plan until the reset', async () => {
    const night = await runNight({
      todo: ['One'],
      agent: ({ step, role, unavailable }) => {
        if (step === 'ping' && role === 'implementer') unavailable(new Date(Date.now() + 12_000).toISOString());
        return step === 'plan' ? { tasks: [{ number: 1, doneCheck: 'It is planned.' }] } : undefined;
      },
    });
    expect(night.task(1)).toMatchObject({ status: 'done', doneCheck: 'It is planned.' });
  });

  test("closes the night if the reset is after the night's end, and the next night goes on from its work", async () => {
    const night = await runNight({ todo: ['One', 'Two'], agent: limited, settings: { parallel: 1 } });
    expect([night.statuses, night.record.blockers]).toEqual([['stopped', 'stopped'], []]);
    expect(night.log).toMatch(/Ended early.*until after the night's end/);
    night.script(() => {});
    await night.run('--only', 1);
    expect(night.originGit('ls-tree', '--name-only', night.task(1).branch)).toMatch(/half.txt\ntask-1.txt/);
  });
});

describe('budgets', () => {
  test('limits.blockedInARow counts neither dependents nor boundary blocks, and limits.tasks leaves the rest', async () => {
    const night = await runNight({
      todo: ['Fails', 'Depends', 'Needs a package', 'Fails too', 'Never starts', 'Past the cap'],
      settings: { parallel: 1, limits: { blockedInARow: 2, tasks: 5 } },
      agent: ({ step, number }) => {
        if (step === 'plan') return { tasks: [{ number: 2, dependsOn: [1] }] };
        return { outcome: 'blocked', blocker: { symptom: 'Stuck.', needs: 'Help.', boundary: number === 3 } };
      },
    });
    expect(night.statuses).toEqual(['blocked', 'blocked', 'blocked', 'blocked', 'stopped']);
    expect(night.steps(5)).toEqual([]);
    expect(night.log).toMatch(/Ended early.*limits\.blockedInARow/);
    expect(night.log).toMatch(/Not tonight: Past the cap.*limits\.tasks/);
  });

  test("the night's end stops a running agent, and keeps its work", async () => {
    const night = await runNight({
      todo: ['Slow', 'Never starts'],
      settings: { parallel: 1, limits: { night: '15s' } },
      agent: ({ step, write, sleep }) => {
        if (step !== 'implement') return undefined;
        write('half.txt', 'half\n');
        return sleep(600_000);
      },
    });
    expect(night.statuses).toEqual(['stopped', 'stopped']);
    expect(night.git('show', `${night.task(1).branch}:half.txt`)).toBe('half');
    expect(night.log).toMatch(/Ended early.*limits\.night/);
  });

  test('no task starts outside the off-peak hours', async () => {
    const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toTimeString().slice(0, 5);
    const limits = { night: '1h', hours: { from: inHours(3), to: inHours(4) } };
    const night = await runNight({ todo: ['One'], settings: { limits } });
    expect([night.statuses, night.steps(1)]).toEqual([['stopped'], []]);
    expect(night.log).toMatch(/Ended early.*limits\.hours/);
  });
});
