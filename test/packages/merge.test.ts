import fc from 'fast-check';
import { parse } from 'smol-toml';
import { mergingPackages } from '../../src/packages/merge.js';
import { mergeJson, mergeLines } from '../../src/packages/merge-text.js';
import { makeRepo } from '../support/repo.js';

const json = (value) => `${JSON.stringify(value, null, '\t')}\n`;

async function merge(path, base, ...sides) {
  const sample = makeRepo({ [path]: base }, { origin: false });
  const heads = sides.map((text) => {
    sample.git('checkout', '--detach', sample.base);
    return sample.commit({ [path]: text });
  });
  const merged = await mergingPackages(sample.profile(), 'test')(...heads);
  return { ...merged, text: `${sample.git('show', `${merged.tree}:${path}`)}\n` };
}

test('changes to neighbouring dependencies merge', async () => {
  expect(await merge('requirements.txt', 'a==1\nb==1\n', 'a==2\nb==1\n', 'a==1\nb==2\nc==1\n')).toMatchObject({
    conflicts: [],
    text: 'a==2\nb==2\nc==1\n',
  });
});

test.each([' ', '\n  '])('both add to a TOML array whose items stand after %j', (gap) => {
  const list = (...names) => `dependencies = [${names.map((name) => `${gap}"${name}"`)}${gap[0]}]\n`;
  const merged = mergeLines({ base: list('a'), ours: list('a', 'b'), theirs: list('a', 'c') });
  expect(parse(merged).dependencies).toEqual(['a', 'b', 'c']);
});

test.each([
  ['two versions of one package', { dependencies: { a: '2' } }, { dependencies: { a: '3' } }, /versions of a/],
  ['a bump and a removal', { dependencies: { a: '2' } }, { dependencies: {} }, /versions of a/],
  ['two scripts', { scripts: { test: 'a' } }, { scripts: { test: 'b' } }, /more of package.json/],
])('%s stay a conflict', async (_, ours, theirs, why) => {
  const merged = await merge('package.json', json({ dependencies: { a: '1' } }), json(ours), json(theirs));
  expect(merged).toMatchObject({ conflicts: ['package.json'], notRelocked: expect.stringMatching(why) });
});

test('changes to different packages all survive a merge', () => {
  const version = fc.constantFrom(undefined, '1', '2');
  const change = fc.record({ base: version, after: version, by: fc.constantFrom('ours', 'theirs') });
  fc.assert(
    fc.property(fc.array(change, { maxLength: 8 }), (changes) => {
      const wanted = (...sides) =>
        changes
          .map(({ base, after, by }, at) => [`p${at}`, sides.includes(by) ? after : base])
          .filter(([, version]) => version);
      const texts = (write) => ({
        base: write(wanted()),
        ours: write(wanted('ours')),
        theirs: write(wanted('theirs')),
      });
      const asJson = (entries) => json({ name: 'a', dependencies: Object.fromEntries(entries) });
      const asLines = (entries) => entries.map((entry) => `${entry.join('==')}\n`).join('');
      expect(mergeJson(texts(asJson))).toBe(asJson(wanted('ours', 'theirs')));
      expect(mergeLines(texts(asLines)).split('\n').sort()).toEqual(
        asLines(wanted('ours', 'theirs')).split('\n').sort(),
      );
    }),
    { seed: 1 },
  );
});
