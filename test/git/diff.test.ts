import fc from 'fast-check';
import { changesBetween, readBlobs } from '../../src/git/diff.js';
import { makeRepo } from '../support/repo.js';

test('each kind of change is reported with its paths and modes', async () => {
  const { profile, base, commit } = makeRepo({ a: 'a\n', b: 'b\n', c: 'c\n' }, { origin: false });
  const head = commit({ a: 'new\n', b: null, c: null, d: 'c\n', e: '#!/bin/sh\n' });
  expect(await changesBetween(profile(), base, head)).toMatchObject([
    { status: 'modified', path: 'a' },
    { status: 'deleted', path: 'b', after: undefined },
    { status: 'renamed', path: 'd', before: { path: 'c' } },
    { status: 'added', path: 'e', before: undefined, after: { mode: '100755' } },
  ]);
});

test('any name and any bytes come back exactly, whatever attributes and replacements say', async () => {
  const { profile, base, commit, git } = makeRepo({ '.gitattributes': '* -diff\n' }, { origin: false });
  const name = fc.string({ unit: fc.constantFrom(...'a \n\t"\\*:-é😀\r'), maxLength: 8 });
  const content = fc
    .oneof(fc.uint8Array(), fc.constantFrom('', '\r', 'a\r\n', '\n\n'))
    .map((bytes) => Buffer.from(bytes));
  const samples = fc.sample(fc.tuple(name, content), { seed: 4, numRuns: 80 });
  const files = Object.fromEntries(samples.map(([path, bytes], n) => [`${path}${n}${path}`, bytes]));
  const head = commit({ ...files, last: 'ends\r' });
  git('replace', head, base);
  const changes = await changesBetween(profile(), base, head);
  const last = changes.find(({ path }) => path === 'last').after.id;
  const blobs = await readBlobs(profile(), [...changes.map(({ after }) => after.id).filter((id) => id !== last), last]);
  const read = Object.fromEntries(changes.map(({ path, after }) => [path, blobs.get(after.id)]));
  expect(read).toEqual({ ...files, last: Buffer.from('ends\r') });
});
