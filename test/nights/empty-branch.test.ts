import { runNight } from '../support/night.js';
import { story } from '../support/story.js';

story('tasks that are blocked before their first commit', (scene) => {
  let night;

  scene('the night ends', async () => {
    night = await runNight({
      todo: ['Parent', 'Child', 'Alone', 'Red'],
      settings: { checks: ['test ! -e red || { echo "Error: it is red"; seq 40; exit 1; }'] },
      agent: ({ step, number, write }) => {
        if (step === 'plan') return { tasks: [{ number: 2, dependsOn: [1] }] };
        if (step === 'implement' && [2, 3].includes(number)) write('.github/workflows/ci.yml', 'on: push\n');
        if (step === 'implement' && number === 4) write('red', '');
      },
    });
    expect(night.statuses).toEqual(['done', 'blocked', 'blocked', 'blocked']);
  });

  scene('the undo that its entry offers removes one', async () => {
    const { args } = night.record.needsYou.find(({ task }) => task === 3).actions.at(-1);
    expect(await night.cli(...args)).toMatchObject({ exitCode: 0 });
    expect([args[0], night.hasWorktree(3), night.git('branch', '--list', '*/alone')]).toEqual(['undo', false, '']);
  });

  scene('logs shows where a check first went wrong, and not again for each repeat', async () => {
    const { stdout } = await night.cli('logs', '4');
    const shown = stdout.split('\n── ').filter((job) => job.includes('Error: it is red\n'));
    expect(shown.map((job) => /verify\.(\S+):/.exec(job)[1])).toEqual(Array(3).fill('checks.1'));
    expect(stdout).toMatch(/again: exit status 1/);
  });

  scene('a parent lands without its child', async () => {
    expect(await night.cli('land', '1', '--yes')).toMatchObject({
      exitCode: 0,
      stderr: expect.not.stringContaining('refuse'),
    });
    expect(night.git('ls-tree', '--name-only', 'main')).toContain('task-1.txt');
  });
});
