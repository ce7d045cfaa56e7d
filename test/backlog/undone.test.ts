import { recall } from '../../src/backlog/memory.js';
import { readBacklog } from '../../src/backlog/read.js';
import { pullMarker, trailers } from '../../src/domain/markers.js';
import { sampleRecord, sampleTask } from '../support/record.js';
import { makeRepo, writeFiles } from '../support/repo.js';

const BRANCH = 'nightshift/parse';
const FILLER = 'a\nb\nc\nd\ne\nf\ng\n';

/** A finished task of two commits, the second of which changes a line of the first. */
async function finished() {
  const made = makeRepo({ 'TODO.md': '- [ ] Parse\n- [ ] Format\n  After: Parse\n', 'lib.js': FILLER });
  const { git, commit, base, repo } = made;
  const [{ key, textHash }] = (await readBacklog(made.profile())).items;
  const message = (complete, hash = textHash) => `feat: work\n\n${trailers({ keys: [key], textHash: hash, complete })}`;
  git('switch', '-c', BRANCH);
  const first = commit({ 'lib.js': `draft\n${FILLER}`, 'parse.js': 'parse\n' }, message(false));
  const head = commit({ 'lib.js': `final\n${FILLER}` }, message(true));
  git('switch', 'main');

  const tonight = async ({ settled = undefined, pull = undefined, recorded = true, at = 'main' } = {}) => {
    const pr = pull && 'https://example.com/pull/1';
    const task = sampleTask(1, { key, textHash, status: 'done', branch: BRANCH, baseCommit: base, head, settled, pr });
    const body = pullMarker({ keys: [key], textHash, status: 'done' });
    return recall(made.profile(), (await readBacklog(made.profile())).items, {
      records: recorded ? [sampleRecord({ tasks: [task] })] : [],
      pulls: pull ? [{ url: pr, number: 1, branch: BRANCH, state: pull, body }] : [],
      base: { branch: 'main', commit: git('rev-parse', at) },
    });
  };
  const editNearby = () => commit({ 'lib.js': `${git('show', 'HEAD:lib.js')}\nlater\n` });
  const onBranch = (act) => [git('switch', BRANCH), act(), git('switch', 'main')];
  const squash = (...how) => [git('merge', '--squash', BRANCH), git('commit', '--allow-empty', ...how)];
  const write = (files) => writeFiles(repo, files);
  return { ...made, first, head, message, tonight, editNearby, onBranch, squash, write };
}

const revertQuietly = ({ git }, ...what) => [git('revert', '--no-commit', ...what), git('commit', '-m', 'Back out')];

const UNDONE = {
  'a merge that was reverted': (at) => {
    at.git('merge', '--no-ff', BRANCH);
    at.editNearby();
    at.git('revert', '-m', '1', 'HEAD~');
  },
  'commits that were reverted one by one': (at) => {
    at.git('merge', BRANCH);
    at.editNearby();
    revertQuietly(at, at.head);
    revertQuietly(at, at.first);
  },
  'a squash that was reverted with no word of it': (at) => {
    at.squash('--no-edit');
    at.editNearby();
    revertQuietly(at, 'HEAD~');
  },
  'a squash without trailers that was reverted': (at) => {
    at.squash('-m', 'Parse');
    at.editNearby();
    at.git('revert', 'HEAD~');
  },
  'a revert that had a conflict': ({ git, commit }) => {
    git('merge', '--no-ff', BRANCH);
    const merge = git('rev-parse', 'HEAD');
    commit({ 'parse.js': 'parse better\n', 'lib.js': `final\n${FILLER}later\n` });
    commit({ 'parse.js': null, 'lib.js': `${FILLER}later\n` }, `Revert it\n\nThis reverts commit ${merge}, reversing`);
  },
  'a merge that was reverted beside a file with the same content': (at) => {
    at.commit({ 'twin.js': 'parse\n' });
    at.git('merge', '--no-ff', BRANCH);
    at.git('revert', '-m', '1', 'HEAD');
  },
  'a merge that was reset away, before other work that shares one line with it': (at) => {
    at.git('merge', BRANCH);
    at.git('reset', '--hard', at.base);
    at.commit({ 'lib.js': `${FILLER}other\nfinal\n` });
  },
  'a merge that took nothing': ({ git }) => git('merge', '-s', 'ours', BRANCH),
  'a branch that was emptied and then merged': (at) => {
    at.onBranch(() => at.git('revert', at.head, at.first));
    at.git('merge', '--no-ff', BRANCH);
  },
  'a branch that was emptied and then squashed': (at) => {
    at.onBranch(() => at.git('revert', at.head, at.first));
    at.squash('--no-edit');
  },
  'a merge that was reset away': (at) => {
    at.git('merge', BRANCH);
    at.git('reset', '--hard', at.base);
    at.editNearby();
  },
};

test.each(Object.keys(UNDONE))('%s is not done, and its dependent waits', async (name) => {
  const project = await finished();
  UNDONE[name](project);
  for (const past of [{ settled: 'merged' }, { pull: 'merged' }]) {
    const { fresh, left, verdicts } = await project.tonight(past);
    expect([fresh, verdicts]).toEqual([[], []]);
    expect(left[0].reason).toMatch(/^Its (work|branch).*Edit the task/);
  }
});

const STANDS = {
  'a revert of the revert': (at) => {
    UNDONE['a merge that was reverted'](at);
    at.git('revert', 'HEAD');
  },
  'a rewrite of every line': ({ git, commit }) => {
    git('merge', BRANCH);
    commit({ 'lib.js': `other\n${FILLER}`, 'parse.js': 'other\n' });
  },
  'a revert of one commit of two': ({ git, head }) => [git('merge', BRANCH), git('revert', head)],
  'a move of its new file': ({ git, commit }) => {
    git('merge', BRANCH);
    commit({ 'parse.js': null, 'src/parse.js': 'parse\n', 'lib.js': FILLER });
  },
  'a squash without trailers': (at) => [at.squash('-m', 'Parse'), at.editNearby()],
};

test.each(Object.keys(STANDS))('merged work is still done after %s', async (name) => {
  const project = await finished();
  STANDS[name](project);
  const { fresh, left } = await project.tonight({ settled: 'merged' });
  expect([fresh, left]).toMatchObject([[{ title: 'Format' }], [{ reason: expect.stringMatching(/^Done and merged/) }]]);
});

test('what was landed or reverted and not pushed yet counts as it is here', async () => {
  const { git, tonight, head, first } = await finished();
  git('merge', BRANCH);
  expect((await tonight({ settled: 'merged', at: 'origin/main' })).left[0].reason).toMatch(/^Done and merged/);
  git('push', 'origin', 'main');
  git('revert', head, first);
  expect((await tonight({ recorded: false, at: 'origin/main' })).left[0].reason).toMatch(/reverted in \w{7}\./);
});

test.each([
  ['reset', (at) => [at.editNearby(), at.git('branch', '-f', BRANCH, 'main')]],
  ['reverted', (at) => at.onBranch(() => at.git('revert', at.head, at.first))],
])('a finished branch that was %s is nothing to build on', async (_, empty) => {
  const project = await finished();
  empty(project);
  for (const past of [{}, { pull: 'open' }]) {
    const { fresh, left } = await project.tonight(past);
    expect([fresh, left[0].reason]).toEqual([[], expect.stringContaining('was emptied')]);
  }
});

test('a branch that the user rewrote is still done', async () => {
  const { git, commit, onBranch, base, tonight } = await finished();
  onBranch(() => [git('reset', '--hard', base), commit({ 'mine.js': 'mine\n' })]);
  expect((await tonight()).left[0].reason).toContain('not merged yet');
});

test('reverted work is done again once its text changes, and then not a third time', async () => {
  const project = await finished();
  const { git, commit, message, tonight, write } = project;
  UNDONE['a squash that was reverted with no word of it'](project);
  write({ 'TODO.md': '- [ ] Parse\n  With a library.\n' });
  commit({});
  const { fresh, resumed } = await tonight({ pull: 'merged' });
  expect([fresh, resumed]).toMatchObject([[{ slug: expect.stringMatching(/^parse-/) }], {}]);

  git('switch', '-c', 'nightshift/a-second-try');
  commit({ 'parse.js': 'library\n' }, message(true, fresh[0].textHash));
  git('switch', 'main');
  expect((await tonight({ pull: 'merged', recorded: false })).left[0].reason).toContain('not merged yet');
  git('merge', 'nightshift/a-second-try');
  expect((await tonight({ pull: 'merged', recorded: false })).left[0].reason).toContain('Done and merged');
});
