import fc from 'fast-check';
import { fingerprintOf, foldersOf, startFor } from '../../src/project/inputs.js';

const options = { seed: 1, numRuns: 300 };
const path = fc
  .array(fc.constantFrom('a', 'b', 'c'), { maxLength: 2 })
  .chain((folders) => fc.constantFrom('x', 'y').map((name) => [...folders, name].join('/')));
const tree = fc.dictionary(path, fc.constantFrom('1', '2'));
const filesOf = (ids) =>
  new Map(
    Object.entries(ids)
      .sort()
      .map(([path, id]) => [path, { path, mode: '100644', id }]),
  );

test('a command that read everything has the same fingerprint only for the same tree', () => {
  fc.assert(
    fc.property(tree, path, fc.constantFrom('1', '2', undefined), (before, edited, id) => {
      const inputs = { read: Object.keys(before), listed: foldersOf(Object.keys(before)) };
      const after = JSON.parse(JSON.stringify({ ...before, [edited]: id }));
      const same = fingerprintOf(filesOf(before), inputs) === fingerprintOf(filesOf(after), inputs);
      expect(same).toBe(before[edited] === id);
    }),
    options,
  );
});

test('no command before the start wrote an output that is erased', () => {
  const traces = fc.array(fc.record({ outputs: fc.subarray(['a', 'b', 'c', 'd']) }), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(traces, fc.nat(), (all, pick) => {
      const start = startFor(all, pick % all.length);
      const erased = all.slice(start).flatMap(({ outputs }) => outputs);
      expect(start).toBeLessThanOrEqual(pick % all.length);
      expect(all.slice(0, start).flatMap(({ outputs }) => outputs.filter((each) => erased.includes(each)))).toEqual([]);
    }),
    options,
  );
});
