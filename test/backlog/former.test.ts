import { recall } from '../../src/backlog/memory.js';
import { readBacklog } from '../../src/backlog/read.js';
import { tickMerged } from '../../src/backlog/tick.js';
import { pullMarker, trailers } from '../../src/domain/markers.js';
import { makeRepo } from '../support/repo.js';

// The keys and hashes are those that version 0.1.0 gives for the first item.
test.each([
  ['- [ ] Replace <b> with <strong>\n', 'TODO.md:replace-with', 'bb60d44b3974be2d'],
  ['- [ ] Lint src/**/*.ts and 2*3*4\n  Soon.\n', 'TODO.md:lint-src-ts-and-23-4', 'eca527ffc92784a8'],
  ['- [ ] Strip <!-- notes --> from pages\n', 'TODO.md:strip-from-pages', '0c6f8ba71a194ff7'],
  ['- [ ] Parse %% ask first %%\n', 'TODO.md:parse-ask-first', '5d390bdee24b1411'],
  ['- [ ] Parse\n  %% ask first %%\n', 'TODO.md:parse', '5d390bdee24b1411'],
  ['## Drop <em>\n- [ ] Test\n## Keep <i>\n- [ ] Test\n', 'TODO.md:test~25ef68da', 'daf71b5d2ffcbe05'],
])('work that version 0.1 did on %j is still known', async (text, key, textHash) => {
  const { profile, commit, base } = makeRepo({ 'TODO.md': text }, { origin: false });
  const { items } = await readBacklog(profile());
  const past = (at, pulls = []) => ({ records: [], pulls, base: { branch: 'main', commit: at } });

  const body = pullMarker({ keys: [key], textHash, status: 'done' });
  const closed = { url: 'https://example.com/pull/1', number: 1, branch: 'nightshift/a', state: 'closed', body };
  expect((await recall(profile(), items, past(base, [closed]))).left).toMatchObject([{ number: 1 }]);

  const merged = commit({ 'a.js': 'a\n' }, `feat: work\n\n${trailers({ keys: [key], textHash, complete: true })}`);
  expect((await recall(profile(), items, past(merged))).left).toMatchObject([{ number: 1, reason: 'Done and merged' }]);
  expect(await tickMerged(profile(), past(merged))).toMatchObject({
    ticked: [{ title: items[0].title }],
    unticked: [],
  });
});
