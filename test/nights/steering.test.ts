import { prepareNight } from '../support/night.js';
import { childIsAlive, holding, holdsOn, noted, reaches, signal } from '../support/steering.js';
import { story } from '../support/story.js';

story('a night that is steered', (scene) => {
  let night;
  let waiting;
  beforeAll(async () => {
    night = await prepareNight({
      todo: ['One', 'Two', 'After one', 'Four', 'Five', 'Six', 'Seven'],
      settings: { parallel: 2 },
      agent: holdsOn,
      data: { tasks: [{ number: 1 }, { number: 2 }, { number: 3, dependsOn: [1] }] },
    });
    waiting = night.cli('start', '--wait', '--json');
    await Promise.all([holding(night, 1), holding(night, 2), night.until(({ underWay }) => underWay)]);
  });

  scene('Ctrl-C only detaches', async () => {
    waiting.kill('SIGINT');
    const { exitCode, stdout, stderr } = await waiting;
    expect([exitCode, JSON.parse(stdout).status]).toEqual([0, 'running']);
    expect(stderr).toContain('Detached. The night goes on');
  });

  scene('an unknown task is refused with the known ones', async () => {
    for (const command of ['skip', 'logs']) {
      const { exitCode, stderr } = await night.cli(command, 'eight');
      expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/no task eight.*1 \(one\), 2 \(two\)/s)]);
    }
  });

  scene('pause shows in status', async () => {
    expect((await night.cli('pause')).exitCode).toBe(0);
    await night.until(({ status }) => status === 'paused');
    expect((await night.cli('status')).stdout).toMatch(/paused.*Two/s);
  });

  scene(
    "skip ends a running task's processes, keeps its work on its branch, and takes its dependents along",
    async () => {
      expect(await childIsAlive(night, 1)).toBe(true);
      expect((await night.cli('skip', 'one')).exitCode).toBe(0);
      await Promise.all([reaches(night, 1, 'skipped'), reaches(night, 3, 'skipped')]);
      expect([await childIsAlive(night, 1), await childIsAlive(night, 2)]).toEqual([false, true]);
      expect(night.git('show', 'nightshift/one:draft-1.txt')).toBe('half done');
      expect((await night.cli('skip', 1)).stderr).toContain('Task 1 has ended already, as skipped.');
    },
  );

  scene("Temporal's CLI skips by number or slug, and a signal that names no task is noted and harmless", async () => {
    for (const input of ['4', '"five"', '{"what":1}', undefined, '99']) await signal(night, 'skip', input);
    await noted(night, 'there is no task 99');
    expect(night.statuses).toEqual(['skipped', 'running', 'skipped', 'skipped', 'skipped', 'todo', 'todo']);
  });

  scene('the free slot is taken only after resume', async () => {
    expect([4, 5, 6].flatMap(night.steps)).toEqual([]);
    await night.cli('resume');
    await holding(night, 6);
    await night.until(({ status }) => status === 'running');
  });

  scene('stop lets a running task finish, and starts no more', async () => {
    await night.cli('stop');
    await noted(night, 'Stopping');
    night.raise('go-2');
    await reaches(night, 2, 'done');
    expect([night.task(6).status, night.steps(7), night.pushed()]).toEqual(['running', [], ['nightshift/two']]);
  });

  scene('stop --now then ends the rest, and keeps its work', async () => {
    await night.cli('stop', '--now');
    await night.ended();
    expect([night.record.status, ...night.statuses.slice(5)]).toEqual(['stopped', 'stopped', 'stopped']);
    expect(await childIsAlive(night, 6)).toBe(false);
    expect(night.git('show', 'nightshift/six:draft-6.txt')).toBe('half done');
    expect(night.log).toMatch(/^Status: complete/m);
  });

  scene('a night that has ended cannot be steered', async () => {
    const { exitCode, stderr } = await night.cli('pause');
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('No night is running')]);
  });
});

test('a stop while the planner thinks ends the night, and a waiting start with status 3', async () => {
  const night = await prepareNight({
    todo: ['One'],
    agent: ({ step, until }) => (step === 'plan' ? until('never') : undefined),
  });
  const run = night.run();
  await night.until(() => night.steps().includes('plan'));
  await signal(night, 'stop', '{"now": true}');
  await run;
  expect([night.exitCode, night.record.status, night.statuses]).toEqual([3, 'stopped', ['stopped']]);
  expect(night.steps()).toEqual(['plan']);
});
