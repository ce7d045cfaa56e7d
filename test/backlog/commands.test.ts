import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readBacklog } from '../../src/backlog/read.js';
import { pullMarker } from '../../src/domain/markers.js';
import { startGitHub } from '../support/github.js';
import { nightshift as cli } from '../support/night.js';
import { makeRepo, scrubbedEnv, tempDir, writeFiles } from '../support/repo.js';

const run = async (cwd, env, ...args) => JSON.parse((await cli([...args, '--json'], { cwd, env })).stdout);

async function onGitHub(files) {
  const made = makeRepo(files);
  const hub = await startGitHub({ origin: made.origin });
  writeFiles(made.repo, { 'nightshift.yaml': JSON.stringify({ github: hub.settings }) });
  return { ...made, hub, nightshift: (...args) => run(made.repo, { ...made.env, GH_TOKEN: hub.token }, ...args) };
}

test('tasks FILE works outside a repository', async () => {
  const folder = tempDir();
  writeFiles(folder, { 'notes.md': '- [ ] Parse\n' });
  expect(await run(folder, scrubbedEnv(), 'tasks', 'notes.md')).toMatchObject([
    { number: 1, title: 'Parse', body: '', source: 'notes.md:1' },
  ]);
});

test('issues take their place among the files, and wait for open issues that are no task', async () => {
  const { hub, nightshift } = await onGitHub({ 'TODO.md': '- [ ] Todo\n  After: #2\n', 'ROADMAP.md': '- Roadmap\n' });
  hub.addIssue({ title: 'Assigned', labels: [], assignees: [hub.login] });
  hub.addIssue({ title: 'Labelled', body: 'Done when: `npm test`\r\nAfter: #4' });
  hub.addIssue({ title: 'Unlabelled', labels: [] });
  hub.addIssue({ title: 'Closed', state: 'closed' });
  hub.addIssue({ title: 'Blocked', blockedBy: [2, 3] });
  const found = await nightshift('tasks').finally(hub.close);
  expect(found.map(({ title, dependsOn, held }) => [title, dependsOn, held])).toEqual([
    ['Todo', [2], undefined],
    ['Labelled', [], undefined],
    ['Blocked', [2], expect.stringContaining('#3')],
    ['Roadmap', [], undefined],
    ['Assigned', [], undefined],
  ]);
  expect(found[1].doneWhen).toBe('`npm test`');
  expect(hub.violations).toEqual([]);
});

test("an issue's control characters stay off the terminal", async () => {
  const { hub, repo, env } = await onGitHub({ 'TODO.md': '' });
  hub.addIssue({ title: 'Parse', body: 'After: the \u001b[2Jlexer' });
  const { stdout } = await cli(['tasks'], { cwd: repo, env: { ...env, GH_TOKEN: hub.token } }).finally(hub.close);
  expect(stdout).toContain('names no task');
  expect(stdout).not.toContain('\u001b');
});

test('tick finds a squashed PR that has not been pulled yet', async () => {
  const { hub, nightshift, git, commit, repo, profile } = await onGitHub({ 'TODO.md': '- [ ] Parse\n- [ ] Format\n' });
  git('switch', '-c', 'nightshift/parse');
  commit({ 'parse.js': '' });
  git('push', 'origin', 'nightshift/parse');
  const [{ textHash }] = (await readBacklog(profile())).items;
  const body = pullMarker({ keys: ['TODO.md:parse'], textHash, status: 'done' });
  hub.mergePull(hub.addPull({ branch: 'nightshift/parse', title: 'Parse', body }).number, {
    squash: true,
    deleteBranch: true,
  });
  expect(await nightshift('tick').finally(hub.close)).toEqual({
    ticked: [{ title: 'Parse', source: 'TODO.md:1' }],
    unticked: [],
  });
  expect(readFileSync(join(repo, 'TODO.md'), 'utf8')).toBe('- [x] Parse\n- [ ] Format\n');
});
