import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { nightshift, prepareNight } from '../support/night.js';
import { writeFiles } from '../support/repo.js';
import { noise } from '../support/secrets.js';
import { noted } from '../support/steering.js';
import { story } from '../support/story.js';

const titled = (night, title) => night.record.tasks.find((task) => task.title === title);
const reasons = ({ left }) => Object.fromEntries(left.map(({ title, reason }) => [title, reason]));

story('a night from issues', (scene) => {
  let night;
  let hub;
  let working;
  beforeAll(async () => {
    night = await prepareNight({
      github: true,
      agent: async ({ step, title, raised, until, write }) => {
        if (step !== 'implement') return;
        if (title === 'Add the parser') {
          await until('seen');
          write('parser.txt', 'parser\n');
          return { outcome: 'complete', commit: 'feat: parse, fixes #5', summary: 'Closes #5. Thanks, @owner.' };
        }
        if (title !== 'Choose a format') return;
        const needs = raised('again') ? 'Name the separator.' : 'Name the format.';
        return { outcome: 'blocked', blocker: { symptom: 'It is not stated.', needs } };
      },
    });
    hub = night.hub;
    hub.addIssue({ title: 'Add the parser', body: 'Done when: `test -f parser.txt`' });
    hub.addIssue({ title: 'Use the parser', blockedBy: [1] });
    hub.addIssue({ title: 'Choose a format' });
    hub.addIssue({ title: 'Words of a stranger', by: 'stranger' });
    hub.addIssue({ title: 'Not for tonight', labels: [] });
    hub.addIssue({ title: 'Wait for another', blockedBy: [5] });
    hub.comment(1, 'More words of a stranger', 'stranger');
    await night.start();
    await night.until(() => night.calls(1).length > 0);
    working = [...hub.issue(1).labels];
    night.raise('seen');
    await night.ended();
  });

  scene('an issue has the working label while it runs, and not after', () => {
    expect(working).toEqual(['ready-for-agent', 'nightshift:working']);
    expect(hub.issue(1).labels).toEqual(['ready-for-agent']);
    expect(night.task(1)).toMatchObject({ status: 'done', evidence: 'proven', source: '#1' });
  });

  scene('a blocked-by link stacks its task, or holds it', () => {
    expect(night.pull(2).base).toBe(night.task(1).branch);
    expect(reasons(night.record)['Wait for another']).toContain('#5');
  });

  scene("a stranger's text reaches no agent and no log", () => {
    expect(JSON.stringify(night.calls()) + night.log).not.toMatch(/words of a stranger/i);
    expect(night.log).toContain('Left out #4');
  });

  scene('a merge closes its own issue, and none that the agent named', () => {
    expect(night.originGit('log', '--format=%B', night.task(1).branch)).not.toMatch(/fixes #5/i);
    expect(night.pull(1).body).not.toMatch(/(?<!`)@owner/);
    hub.mergePull(night.pull(1).number, { squash: true });
    expect([hub.issue(1).state, hub.issue(5).state]).toEqual(['closed', 'open']);
  });

  scene('a blocked issue is parked with one comment, and is requeued once the label is removed', async () => {
    const issue = hub.issue(3);
    expect(issue.labels).toEqual(['ready-for-agent', 'nightshift:parked']);
    expect(issue.comments.map(({ body }) => body)).toEqual([expect.stringContaining('Name the format.')]);
    expect(JSON.parse((await night.cli('plan', '--json')).stdout).map(({ title }) => title)).not.toContain(issue.title);

    night.raise('again');
    hub.unlabel(3, 'nightshift:parked');
    await night.run();
    expect(titled(night, issue.title).status).toBe('blocked');
    expect(issue.labels).toContain('nightshift:parked');
    expect(issue.comments.map(({ body }) => body)).toEqual([expect.stringContaining('Name the separator.')]);
    expect(hub.pulls).toHaveLength(2);
    expect(hub.violations).toEqual([]);
  });
});

story('a planned night, and those after it', (scene) => {
  const SECRET = noise(20);
  const LINES = [
    '- [ ] Add the lexer\n',
    '- [ ] Name the tokens\n',
    '- [ ] Already there\n',
    '- [ ] Build the exporters\n  Write CSV. Write JSON.\n',
    '- [ ] Draw charts\n',
    `- [ ] Rotate ${SECRET} today\n`,
    '- [ ] Look into speed\n',
    '- [ ] Hen\n  After: Egg\n',
    '- [ ] Egg\n  After: Hen\n',
  ];
  let night;
  let first;
  beforeAll(async () => {
    night = await prepareNight({
      github: true,
      todo: LINES.join(''),
      agent: ({ step, tasks }) => {
        if (step !== 'plan') return;
        const drop = { number: tasks.find(({ title }) => title === 'Already there')?.number, drop: 'It exists.' };
        if (tasks.length < 9) return { tasks: drop.number ? [drop] : [] };
        const part = (name) => ({ title: `Export ${name}`, quote: `Write ${name}`, files: [name] });
        return {
          tasks: [
            { number: 1, files: ['lexer.js'], dependsOn: [77] },
            { number: 2, mergeInto: 1 },
            drop,
            { number: 4, split: [part('CSV'), part('JSON')] },
            { number: 5, park: 'Run: npm install chart.js' },
            { number: 7, reading: 'A report in docs/speed.md', files: ['lexer.js'] },
            { number: 99, doneCheck: 'Invented work' },
          ],
          suggestions: ['Try a cache'],
        };
      },
    });
    night.env.DEPLOY_TOKEN = SECRET;
    first = (await night.run()).record;
  });

  scene('the planner drops, merges, splits, parks and stacks, and invents nothing', () => {
    expect(first.tasks.map(({ title, status }) => [title, status])).toEqual([
      ['Add the lexer', 'done'],
      ['Already there', 'skipped'],
      ['Draw charts', 'blocked'],
      ['Rotate [redacted] today', 'done'],
      ['Look into speed', 'done'],
      ['Export CSV', 'done'],
      ['Export JSON', 'done'],
    ]);
    expect(night.calls(1)[0].task.body).toContain('Name the tokens');
    expect([night.calls(3), night.calls(5)]).toEqual([[], []]);
    expect(night.pull(7).base).toBe(night.task(1).branch);
    expect(first.needsYou[0].text).toContain('npm install chart.js');
    expect(first.decisions).toContainEqual(expect.objectContaining({ task: 7, chose: 'A report in docs/speed.md' }));
    expect(reasons(first).Hen).toContain('cycle');
    for (const text of ['It exists.', 'Try a cache', 'task 99']) expect(night.log).toContain(text);
  });

  scene('a secret in a title reaches no key, branch, commit or PR', () => {
    const commits = night.originGit('log', '--all', '--format=%B %D');
    const all = JSON.stringify([first, night.hub.pulls, commits]).toLowerCase();
    expect(all.includes(SECRET.toLowerCase())).toBe(false);
  });

  scene('a second night with the lines moved opens no second PR, though GitHub is away as it starts', async () => {
    night.hub.closePull(night.pull(6).number);
    night.originGit('branch', '-D', night.task(6).branch);
    writeFiles(night.repo, { 'TODO.md': `# Tonight\n\n${LINES.toReversed().join('')}` });
    const comeBack = night.hub.fail('*', { status: 503, times: Infinity });
    await Promise.all([night.run(), noted(night, 'Waiting for GitHub').then(comeBack)]);
    expect(night.output).toContain('the night waits for them');
    expect(night.statuses).toEqual(['skipped']);
    expect(reasons(night.record)).toMatchObject({
      'Add the lexer': expect.stringContaining('Done'),
      'Name the tokens': expect.stringContaining('Done'),
      'Build the exporters': 'Done in 2 parts',
      'Draw charts': expect.stringContaining('Blocked'),
      'Rotate [redacted] today': expect.stringContaining('closed'),
    });
    expect(night.hub.pulls).toHaveLength(5);
  });

  scene('tick marks what has merged, with what was merged into it, and a split item only when whole', async () => {
    night.record = first;
    for (const number of [1, 10]) night.hub.mergePull(night.pull(number).number);
    const file = join(night.repo, 'TODO.md');
    const before = readFileSync(file, 'utf8');
    await night.cli('tick');
    expect(readFileSync(file, 'utf8')).toBe(before.replace(/\[ \](?= Add the lexer| Name the tokens)/g, '[x]'));
  });

  const inClone = async (...args) => {
    const { stdout } = await nightshift([...args, '--json'], { env: night.env, cwd: join(night.root, 'clone') });
    return JSON.parse(stdout);
  };
  const prepare = (settings) => {
    night.configure(settings);
    writeFiles(join(night.root, 'clone'), {
      'nightshift.yaml': readFileSync(join(night.repo, 'nightshift.yaml')),
      'TODO.md': LINES.toSpliced(4, 1).toReversed().join(''),
    });
  };

  scene('a fresh clone opens no second PR', async () => {
    night.git('clone', '-q', night.origin, join(night.root, 'clone'));
    prepare({});
    const built = () => night.steps().filter((step) => step === 'implement').length;
    const before = built();
    const { tasks } = await inClone('start', '--wait');
    // The PR whose parent has merged is only brought up to date.
    expect(tasks.map(({ title, pr }) => [title, pr])).toEqual([
      ['Look into speed', night.task(7).pr],
      ['Already there', undefined],
    ]);
    expect(built()).toBe(before);
    expect(night.hub.pulls).toHaveLength(5);
  });

  scene('a fresh clone starts nothing if GitHub never says what was done', async () => {
    prepare({ limits: { night: '2s' } });
    night.hub.fail('pulls/list', { status: 503, times: Infinity });
    const record = await inClone('start', '--wait');
    expect(record.tasks).toEqual([]);
    expect(record.needsYou[0].text).toContain('GitHub did not answer');
  });
});

test('when the planner fails, `plan` keeps the explicit tasks in file order, up to the limit', async () => {
  const night = await prepareNight({
    todo: '- [ ] One\n- A passing thought\n- [ ] Two\n- [ ] Three\n',
    agent: ({ step }) => (step === 'plan' ? process.exit(1) : undefined),
  });
  const { stdout, exitCode } = await night.cli('plan', '--max-tasks', 2);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/1 {2}One.*3 {2}Two.*A passing thought.*planner gave no answer.*Three.*another night/s);
  expect(night.git('status', '--short', '--ignored') + night.git('branch', '--list', 'nightshift/*')).toBe(
    '?? nightshift.yaml',
  );
});
