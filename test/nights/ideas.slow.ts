import { prepareNight } from '../support/night.js';
import { writeFiles } from '../support/repo.js';
import { story } from '../support/story.js';

const TODO = '# Tasks\n\n- [ ] Draw charts\n\n## Done\n\n- [x] Parse\n';
let night;
const proposals = () => night.calls().filter(({ step }) => step === 'propose');

story('nights with an empty backlog', (scene) => {
  beforeAll(async () => {
    night = await prepareNight({
      github: true,
      todo: TODO,
      files: { 'IDEAS.md': '- Export as CSV\n- Rewrite it in Rust\n' },
      agent: ({ step, ideas, tasks, raised, write }) => {
        const idea = (title, score, number) => ({ title, score, number, doneCheck: '`make x` passes', why: 'Cheap' });
        if (step === 'plan')
          return { tasks: [{ number: tasks[0].number, park: 'npm i d3' }], suggestions: ['Cache it'] };
        if (step === 'review' && raised('objects')) {
          return { verdict: 'changes', findings: [{ title: 'Nothing is built', kind: 'breaks-task' }] };
        }
        if (step === 'fix') {
          write('built.js', '');
          return { outcome: 'complete' };
        }
        if (step !== 'propose') return;
        if (raised('objects')) return { ideas: [idea('Add a manual', 8)] };
        if (ideas.length === 0) return { ideas: [idea('Export as CSV', 9), idea('Test the parser', 8)] };
        const scored = ideas.map(({ title, number }) => idea(title, title.includes('Rust') ? 2 : 6 + number, number));
        return { ideas: [...scored, idea('Invented', 10)] };
      },
    });
    await night.run();
  });

  scene('by default an empty backlog invents nothing, and shows what is parked and what was suggested', async () => {
    const before = night.calls().length;
    const { stdout, exitCode } = await night.cli('start');
    for (const text of ['Nothing to do', 'Draw charts', 'Cache it']) expect(stdout).toContain(text);
    expect([exitCode, night.calls().length]).toEqual([0, before]);
  });

  scene('curate opens one PR that adds the best ideas to the task file, and builds nothing', async () => {
    night.configure({ whenEmpty: 'curate' });
    await night.run();
    const [{ number, branch, status }] = night.record.tasks;
    expect([status, night.hub.pulls.length, night.pull(number).draft]).toEqual(['done', 1, true]);
    expect(night.originGit('diff', '--name-only', 'main', branch)).toBe('TODO.md');
    expect(night.originGit('show', `${branch}:TODO.md`)).toBe(
      `${TODO}\n## Next\n\n- [ ] Cache it\n  Done when: \`make x\` passes\n- [ ] Export as CSV\n  Done when: \`make x\` passes`,
    );
    expect(night.steps()).not.toContain('implement');
  });

  scene('while that PR is open, no other is made', async () => {
    const { stdout, stderr } = await night.cli('plan');
    expect(stdout + stderr).toContain('Ideas wait for you');
    expect(proposals()).toHaveLength(1);
  });

  scene('ideate proposes from the repository, but not what was rejected, and the merge makes it a task', async () => {
    night.hub.closePull(1);
    writeFiles(night.repo, { 'IDEAS.md': '- Export as CSV\n' });
    night.configure({ whenEmpty: 'ideate' });
    await night.run();
    expect(proposals().at(-1)).toMatchObject({ ideas: [], prompt: expect.stringContaining('export as csv') });
    night.hub.mergePull(2);
    night.git('pull', '-q', '--no-rebase');
    expect(JSON.parse((await night.cli('tasks', '--json')).stdout).slice(1)).toMatchObject([
      { title: 'Test the parser', doneWhen: '`make x` passes' },
    ]);
  });

  scene('a fix that builds an idea is never pushed', async () => {
    writeFiles(night.repo, { 'TODO.md': '' });
    night.raise('objects');
    await night.run();
    expect(night.statuses).toEqual(['blocked']);
    expect(night.record.blockers[0].cause).toContain('only TODO.md may change');
    expect(night.hub.pulls).toHaveLength(2);
  });
});
