import { flagsOf } from '../../src/domain/night-flags.js';
import { reopened } from '../../src/record/reducer.js';
import { sampleRecord } from '../support/record.js';

function withVerdict(text, flags) {
  const record = sampleRecord();
  const base = { ...record.setup.base, branch: 'develop' };
  return { ...record, setup: { ...record.setup, base, preflight: [{ verdict: 'ok', text }], flags } };
}

test.each([
  ['Branches stay local, as --no-push asks.', true],
  ['Branches are pushed to origin.', false],
])('a record with no flags whose preflight said "%s" has noPush %s, also once it is reopened', (text, noPush) => {
  const earlier = withVerdict(text);
  const later = reopened(earlier, withVerdict('Branches are pushed to origin.', {}));
  expect([earlier, later].map(flagsOf)).toEqual(Array(2).fill({ base: 'develop', noPush }));
});
