import { rehearse } from '../../src/gate/rehearse.js';
import { endJobs } from '../../src/jobs/end.js';
import { listJobs } from '../../src/jobs/list.js';
import { openGate } from './support.js';

// Each file in uses/ names a file that must exist, and is one test.
const CHECK = `#!/bin/sh
echo 'TAP version 13'; n=0; red=0
for use in uses/*; do n=$((n+1)); if [ -e "$(cat $use)" ]; then echo "ok $n - $use"; else echo "not ok $n - $use"; red=1; fi; done
echo "1..$n"; exit $red
`;
const FILES = { 'check.sh': CHECK, 'uses/check': 'check.sh', old: 'old\n', shared: 'one\n' };

let gate;
let runs = 0;
beforeAll(async () => {
  gate = await openGate(FILES, { checks: ['./check.sh'], sandbox: false });
});
const on = (base, changes) => gate.propose(changes, { base }).commit;
const branch = (changes) => on(gate.base, changes);
const plain = (name) => branch({ [name]: name });
const run = (heads, more = {}) =>
  rehearse(gate.profile, {
    id: `n.rehearsal${++runs}`,
    project: gate.project,
    baseline: gate.baseline,
    base: gate.base,
    tasks: heads.map((head, at) => ({ number: at + 1, head })),
    ...more,
  });

test('independent and stacked tasks are green, with one run of the checks, which a repeat reuses', async () => {
  const parent = branch({ shared: 'two\n' });
  const heads = [parent, plain('a'), on(parent, { shared: 'three\n' })];
  const first = await run(heads, { id: 'n.first' });
  expect(first).toMatchObject({ result: 'green', detail: 'The checks pass.' });
  expect(['shared', 'a'].map((file) => gate.git('show', `${first.tree}:${file}`))).toEqual(['three', 'a']);
  expect(await run(heads, { id: 'n.second' })).toEqual(first);
  expect(await listJobs(gate.profile, 'n.first')).toHaveLength(1);
  expect(await listJobs(gate.profile, 'n.second')).toHaveLength(0);
});

test('a text conflict names its pair and its file', async () => {
  const { trouble } = await run([plain('a'), branch({ shared: 'two\n' }), plain('b'), branch({ shared: '2\n' })]);
  expect(trouble).toEqual({ task: 4, with: 2, kind: 'conflict', detail: 'Both change shared.' });
});

test('two tasks that pass alone and fail together are found among others', async () => {
  const { trouble } = await run([
    plain('a'),
    branch({ old: null }),
    plain('b'),
    branch({ 'uses/old': 'old' }),
    plain('c'),
  ]);
  expect(trouble).toMatchObject({ task: 4, with: 2, kind: 'checks', detail: expect.stringContaining('uses/old') });
});

test.each([
  ['conflict', { shared: 'two\n' }, { shared: '2\n' }],
  ['checks', { old: null }, { 'uses/old': 'old' }],
])('a moved base is named for its %s', async (kind, moved, own) => {
  const { trouble } = await run([plain('a'), branch(own)], { base: branch(moved) });
  expect(trouble).toMatchObject({ task: 2, with: 'base', kind });
});

test('a failure that the moved base has by itself blames no task, and hides no new one', async () => {
  const base = branch({ 'uses/broken': 'missing' });
  expect(await run([plain('a')], { base })).toMatchObject({
    result: 'green',
    detail: expect.stringContaining('add no'),
  });
  const { trouble } = await run([branch({ old: null }), branch({ 'uses/old': 'old' })], { base });
  expect(trouble).toMatchObject({ task: 2, with: 1, kind: 'checks' });
});

test('a child does not conflict with its own squashed parent', async () => {
  const parent = branch({ shared: 'two\n' });
  const base = branch({ shared: 'two\n', later: 'later' });
  const child = on(parent, { shared: 'three\n' });
  expect((await run([child], { base })).result).toBe('trouble');
  expect((await run([child], { base, squashed: [parent] })).result).toBe('green');
});

test('with no check to run, or when stopped, it is unchecked', async () => {
  expect((await run([plain('a')], { project: { ...gate.project, checks: [] } })).result).toBe('unchecked');
  await endJobs(gate.profile, 'n.stopped');
  expect(await run([plain('z')], { id: 'n.stopped' })).toMatchObject({
    result: 'unchecked',
    detail: 'The checks were stopped.',
  });
});
