import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { prepareNight } from '../support/night.js';
import { story } from '../support/story.js';

// Task 2 conflicts with task 1 in a line. Task 4 uses the file that task 3 moves, and git sees nothing wrong.
function agent({ step, number, reason, write, sh }) {
  if (step === 'plan') return { tasks: [1, 2, 3, 4, 5].map((number) => ({ number })) };
  if (step !== 'implement' && step !== 'fix') return;
  const repairing = step === 'fix' || reason !== undefined;
  if (number === 1) write('greeting', 'Hello\n');
  if (number === 2) write('greeting', repairing ? 'Hello, world\n' : 'Hi, world\n');
  if (number === 3) sh('mv old.txt new.txt');
  if (number === 4) write('uses', repairing ? 'new.txt\n' : 'old.txt\n');
}

let night;
story('a night and its morning', (scene) => {
  beforeAll(async () => {
    night = await prepareNight({
      github: true,
      todo: ['Say hello', 'Greet the world', 'Move the file', 'Use the file', 'Write something unwanted'],
      files: { greeting: 'Hi\n', 'old.txt': 'Text\n', uses: 'README.md\n' },
      settings: { checks: ['xargs cat < uses'] },
      agent,
    });
    night.hub.ownersTemplates = [{ filename: 'pull_request_template.md', body: '## Summary\n\n- [ ] I like it\n' }];
    const { number } = night.hub.addIssue({ title: 'Say goodbye' });
    night.hub.addPull({ branch: 'goodbye', from: 'someone/project', body: `Fixes #${number}` });
    await night.run();
  });

  scene("a PR has the implementer's subject and the owner's template, and a claimed issue is left out", () => {
    expect(night.pull(1)).toMatchObject({
      title: 'feat: do task 1',
      body: expect.stringMatching(/^## Summary\n\nDid task 1\..*- \[ \] I like it/s),
    });
    expect(night.log).toMatch(/Not tonight: Say goodbye.*Open PR #2 already closes it/);
  });

  scene('the night repairs a text conflict and a semantic one, and stacks their PRs', () => {
    expect(night.record).toMatchObject({ mergeOrder: [1, 2, 3, 4, 5], rehearsal: { result: 'green' } });
    expect([2, 4].map((number) => night.pull(number).base)).toEqual([1, 3].map((number) => night.task(number).branch));
    expect(night.originGit('rev-parse', 'main')).toBe(night.base);
  });

  scene('open, clean and undo act on a task that the night finished', async () => {
    const { worktree } = JSON.parse((await night.cli('open', 5, '--json')).stdout);
    expect(existsSync(join(worktree, 'task-5.txt'))).toBe(true);
    expect((await night.cli('clean')).stdout).toContain(`Removed ${worktree}`);
    expect(await night.cli('undo', 5, '--yes')).toMatchObject({ exitCode: 0 });
    expect(night.pull(5).state).toBe('closed');
  });

  scene(
    'land asks first, then squashes the rest into a green default branch, and the next night has nothing to do',
    async () => {
      night.hub.methods = ['squash'];
      expect(await night.cli('land')).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining('Nothing was done'),
      });
      expect(await night.cli('land', '--yes')).toMatchObject({
        exitCode: 0,
        stdout: expect.stringContaining('Landed 4 tasks'),
      });
      night.git('pull', '--ff-only');
      expect(night.git('log', '--reverse', '--format=%s', `${night.base}..`).split('\n')).toEqual(
        [1, 2, 3, 4].map((task) => `feat: do task ${task} (#${night.pull(task).number})`),
      );
      expect(execSync('xargs cat < uses && cat greeting', { cwd: night.repo, encoding: 'utf8' })).toBe(
        'Text\nHello, world\n',
      );
      expect(night.hub.violations).toEqual([]);

      const calls = night.calls().length;
      const { exitCode, stdout } = await night.cli('start', '--wait', '--json');
      expect([exitCode, JSON.parse(stdout)?.tasks ?? [], night.calls().length]).toEqual([0, [], calls]);
    },
  );
});
