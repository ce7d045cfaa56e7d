import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { nightshift, prepareNight, runNight, serviceEnv } from '../support/night.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { story } from '../support/story.js';

const noted = (night) => night.record.timeline.map(({ text }) => text);

story('two starts at once, with no service and no remote', (scene) => {
  let night;
  let starts;
  beforeAll(async () => {
    night = await prepareNight({
      origin: false,
      todo: ['Add the parser'],
      agent: ({ step, until }) => (step === 'implement' ? until('go') : undefined),
    });
    night.configure({ checks: ['true', `until test -e ${night.folder}/plan-shown; do sleep 0.05; done; exit 3`] });
    const running = [night.cli('start'), night.cli('start')];
    for (const { stdout } of running) stdout.on('data', (text) => text.includes('Plan:') && night.raise('plan-shown'));
    starts = await Promise.all(running);
  });

  scene('one runs, and shows preflight, the plan, the baseline and the Web UI', () => {
    expect(starts.map(({ exitCode }) => exitCode).sort()).toEqual([0, 1]);
    expect(starts.find(({ exitCode }) => exitCode === 0).stdout).toMatch(
      /^ok .*Plan: 1 task.*Add the parser.*Baseline at.*Web UI {2}http:\/\/127\.0\.0\.1:\d+\/.*The night is running/s,
    );
  });

  scene('it also asks the user about a check that is red on the base for no named test', async () => {
    const { stdout } = starts.find(({ exitCode }) => exitCode === 0);
    const { needsYou } = await night.latest();
    expect(needsYou).toMatchObject([{ text: expect.stringMatching(/unverified.*exit 3`.*`checks`/) }]);
    expect(stdout.split('\n').filter((line) => line.startsWith(`  ${needsYou[0].id}`))).toHaveLength(1);
  });

  scene('the other, and any later one, is refused with a pointer to the first', async () => {
    const { temporal, log } = await night.latest();
    const later = await night.cli('start');
    expect(later.exitCode).toBe(1);
    expect(later.stderr).toContain(log);
    for (const { stderr } of [starts.find(({ exitCode }) => exitCode === 1), later]) {
      expect(stderr).toContain('A night is already running');
      expect(stderr).toContain(temporal.ui);
    }
  });

  scene('so is one from another NIGHTSHIFT_HOME, whose server knows nothing of it', async () => {
    const { exitCode, stderr } = await nightshift(['start'], { env: serviceEnv(), cwd: night.repo });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`NIGHTSHIFT_HOME=${night.env.NIGHTSHIFT_HOME} `)]);
  });

  scene('the task runs once, its branch stays local, which nobody decided', async () => {
    night.raise('go');
    await night.ended();
    expect(night.steps(1)).toEqual(['implement', 'review', 'challenge']);
    expect(night.task(1)).toMatchObject({ status: 'done', evidence: 'unverified', pushed: false });
    expect(night.git('show', 'nightshift/add-the-parser:task-1.txt')).toBe('implement 1');
    expect(noted(night)).toContainEqual(expect.stringMatching(/stay local/));
    expect(night.record.decisions).toEqual([]);
    expect(readdirSync(join(night.repo, '.nightshift')).filter((name) => name.startsWith('LOG'))).toHaveLength(1);
  });
});

const HOUR = 3_600_000;

describe('a night from another shell than the one that started the service, with --no-push', () => {
  let night;
  beforeAll(async () => {
    const bin = tempDir();
    writeFiles(bin, { 'only-in-this-shell': '#!/bin/sh\necho "$TZ $FLAVOUR ($UNRELATED)"\n' });
    night = await prepareNight({
      github: true,
      files: { 'lists/tonight.md': '- [ ] Note the shell\n' },
      settings: { env: { FLAVOUR: '$MY_FLAVOUR' }, checks: ['only-in-this-shell'] },
      agent: ({ step, sh, write }) => void (step === 'implement' && write('shell.txt', sh('only-in-this-shell'))),
    });
    night.env.TZ = 'UTC';
    await night.cli('service', 'start');
    const PATH = [bin, night.env.PATH].join(delimiter);
    const env = { ...night.env, PATH, TZ: 'Asia/Tokyo', MY_FLAVOUR: 'mint', UNRELATED: 'private' };
    // In an hour there, which is ten hours away by a clock in UTC.
    const until = new Date(Date.now() + HOUR).toLocaleTimeString('sv', { timeZone: env.TZ }).slice(0, 5);
    const flags = ['--wait', '--json', '--no-push', '--repo', '..', '--tasks', 'tonight.md', '--until', until];
    const { stdout, stderr } = await nightshift(['start', ...flags], { env, cwd: join(night.repo, 'lists') });
    if (!stdout) throw new Error(stderr);
    night.record = JSON.parse(stdout);
  });

  test("jobs get this shell's PATH and its allowed variables, and no others", () => {
    expect(night.git('show', 'nightshift/note-the-shell:shell.txt')).toBe('Asia/Tokyo mint ()');
    expect(night.task(1)).toMatchObject({ status: 'done', evidence: 'checked' });
  });

  test("--until is read in this shell's time zone", async () => {
    const { address } = await night.service();
    const show = ['workflow', 'show', '--address', address, '-w', night.record.temporal.workflowId, '-o', 'json'];
    const [{ workflowExecutionStartedEventAttributes: started }] = JSON.parse(
      (await execa('temporal', show)).stdout,
    ).events;
    const { rules } = JSON.parse(atob(started.input.payloads[0].data));
    expect(Math.round((rules.endsAt - Date.parse(night.record.started)) / HOUR)).toBe(1);
  });

  test('nothing is pushed and no PR is opened', () => {
    expect([night.pushed(), night.hub.pulls]).toEqual([[], []]);
    expect(night.log).toContain('nightshift/note-the-shell');
  });
});

test('with no GitHub token the branch is merely pushed, which nobody decided', async () => {
  const night = await prepareNight({ github: true, todo: ['Add the parser'] });
  delete night.env.GH_TOKEN;
  await night.run();
  expect([night.exitCode, night.pushed(), night.hub.pulls]).toEqual([0, ['nightshift/add-the-parser'], []]);
  expect(night.output).toMatch(/no GitHub token.*GH_TOKEN/s);
  expect(noted(night)).toContainEqual(expect.stringMatching(/without PRs.*gh pr create/));
  expect(night.record.decisions).toEqual([]);
  expect(night.hasWorktree(1)).toBe(false);
});

test('an empty backlog is said plainly, with where it was looked for, and costs no agent run', async () => {
  const night = await runNight({ todo: '- [x] Done long ago\n' });
  expect([night.exitCode, night.record.status, night.record.tasks]).toEqual([0, 'complete', []]);
  expect(night.output).toMatch(/nothing to do.*TODO\.md/is);
  expect(readFileSync(join(night.folder, 'calls.jsonl'), 'utf8')).toBe('');
  expect(existsSync(`${night.repo}.nightshift`)).toBe(false);
});

test.each([
  ['--base absent', /^refuse .*no branch named "absent".*git branch/ms],
  ['--tasks absent.md', /^refuse .*absent\.md/m],
  ['--only 7', /^refuse .*7.*nightshift tasks/ms],
])('start %s is refused, and leaves the repository as it was', async (flags, message) => {
  const night = await prepareNight({ todo: ['One'] });
  const { exitCode, stdout, stderr } = await night.cli('start', '--json', ...flags.split(' '));
  expect([exitCode, stdout, stderr]).toEqual([1, '', expect.stringMatching(message)]);
  expect(night.git('status', '--porcelain', '--ignored')).toBe('?? nightshift.yaml');
  expect([night.git('branch'), night.calls()]).toEqual(['* main', []]);
});
