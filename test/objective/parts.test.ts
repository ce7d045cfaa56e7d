import fc from 'fast-check';
import { recallObjective } from '../../src/backlog/objective.js';
import { additionTo, asItems } from '../../src/backlog/promotion.js';
import { openBase } from '../../src/boundary/base.js';
import { gainOf, isReached, objectiveSettingsSchema } from '../../src/domain/objective.js';
import { measureFiles } from '../../src/objective/measure-files.js';
import { numberIn } from '../../src/objective/run-measure.js';
import { encodings, itemsIn } from '../backlog/support.js';
import { makeRepo } from '../support/repo.js';

test.each([
  ['187', 187],
  ['size: 1,870 KB', 1870],
  ['87.5%', 87.5],
  ['p95: 12ms', 12],
  ['  204 dist/app-2.v3.js', 204],
  ['loss=-1.5e-3', -0.0015],
  ['done', undefined],
  ['3 of 4', undefined],
  ['1,5', undefined],
  ['1e999', undefined],
])('the number in %j is %s', (line, value) => {
  expect(numberIn(line)).toBe(value);
});

test('a target says which way is better, and whether its bound is enough', () => {
  expect([gainOf('<= 200', 0.3, 0.1), gainOf('≥ 90%', 80, 75)]).toEqual([0.2, -5]);
  const reached = (target) => isReached({ target, current: 200 });
  expect(['<= 200 KB', '< 200', '>=200', '> 200', '> 1,000'].map(reached)).toEqual([true, false, true, false, false]);
  expect(objectiveSettingsSchema.safeParse({ goal: 'a', measure: 'b', target: '200' }).error.message).toContain(
    '<= 200',
  );
});

test("a measure's own files are told from the product that it measures", async () => {
  const { profile, base } = makeRepo({
    'package.json': JSON.stringify({ main: 'lib.js', scripts: { size: 'sh weigh.sh dist' } }),
    'weigh.sh': 'node count.js "$1"\n',
    'count.js': "require('./lib.js'); require('./tools/round.js'); require('./src/parse.js');\n",
    'tools/round.js': '',
    'lib.js': '',
    'src/parse.js': '',
    'src/bench.js': "import './parse.js';\n",
  });
  const files = async (measure) => (await measureFiles(await openBase(profile(), base), measure)).files;
  expect(await files('npm run -s size')).toEqual(['count.js', 'package.json', 'tools/round.js', 'weigh.sh']);
  expect(await files('node src/bench.js')).toEqual(['src/bench.js']);
  expect(await files('node lib.js | wc -c; wc -c src/parse.js')).toEqual([]);
});

test('the next night builds on the winners up to one that was turned down', () => {
  const states = { a: 'merged', b: 'done', c: 'closed', d: 'done' };
  const levers = Object.keys(states).map((key, task) => ({ key, task, state: 'kept' }));
  const traces = new Map(Object.entries(states).map(([key, state]) => [key, { state, branch: key, head: key }]));
  const records = [{ objective: { measure: 'm', levers, points: [], round: 6, stalledRounds: 4 } }, {}];
  const { earlier, foundation } = recallObjective({ measure: 'm' }, records, { traces });
  expect(earlier.levers.map(({ state }) => state)).toEqual(['kept', 'kept', 'dead', 'open']);
  expect([foundation.branch, earlier.forgiven]).toEqual(['b', 4]);
  expect(recallObjective({ measure: 'other' }, records, { traces }).earlier).toBeUndefined();
});

describe('offered ideas', () => {
  const offered = async (bytes, ideas) => {
    const addition = additionTo('TODO.md', bytes, asItems(ideas));
    return addition && (await itemsIn(Buffer.concat([bytes, addition])));
  };
  const idea = { title: 'Café', detail: '- [ ] more\n```', doneCheck: '`make`' };

  test.each(Object.keys(encodings))('read as open tasks after a Done section saved with %s', async (name) => {
    for (const text of ['', '# Done\n- [x] Old', '# Tasks\n## Done\n- Old\n'])
      expect(await offered(encodings[name](text), [idea])).toMatchObject([{ title: 'Café', doneWhen: '`make`' }]);
  });

  test('are not added to a file that would hide them', async () => {
    for (const text of ['```\nunclosed\n', 'Not for nightshift\n'])
      expect(await offered(Buffer.from(text), [idea])).toBeUndefined();
  });

  test('are one task each, whatever their details hold', async () => {
    const detail = fc
      .array(fc.constantFrom('\n', '- [ ] ', '## Done', '<!--', '```', 'After: x', ' '))
      .map((all) => all.join(''));
    await fc.assert(
      fc.asyncProperty(detail, async (text) => {
        const items = await offered(Buffer.from('# TODO\n'), [{ ...idea, title: 'First', detail: text }, idea]);
        expect(items.map(({ title, held }) => [title, held])).toEqual([
          ['First', undefined],
          ['Café', undefined],
        ]);
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});
