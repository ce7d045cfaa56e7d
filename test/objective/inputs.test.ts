import { openBase } from '../../src/boundary/base.js';
import { changesToMeasure } from '../../src/objective/measure.js';
import { measureFiles } from '../../src/objective/measure-files.js';
import { makeRepo } from '../support/repo.js';

const sample = makeRepo(
  {
    'package.json': JSON.stringify({
      scripts: { test: 'jest', size: 'esbuild src/cli.js --outdir=dist && du -k dist' },
    }),
    'README.md': '',
    'bench/run.js': "require('../src/sort.js'); read(join(__dirname, name + '.json'));",
    'bench/big.json': '',
    'time.js': "require('./src/sort.js'); require('./cases.js'); read('numbers.txt'); read('src/words.txt');",
    'cases.js': '',
    'numbers.txt': '',
    'scripts/score.py': "from shop import rank\nopen(Path('gold') / 'queries.yaml')\n",
    'gold/queries.yaml': '',
    'shop/__init__.py': '',
    'shop/rank.py': '',
    'scripts/compare.js': "diff(read('rules.json'), read('expected.txt'));",
    'rules.json': '',
    'expected.txt': '',
    'scripts/weigh.js': "// See README.md.\nread('data/cities.csv').length;",
    'scripts/sum.js': "sum(readdirSync('src')) + read('numbers.txt') + sum(readdirSync('assets'));",
    'assets/logo.png': '',
    'data/cities.csv': '',
    'data/loader.py': '',
    'docs/[long] page.md': '',
    'examples/big.js': '',
    'settings.json': '',
    'src/cli.js': '',
    'src/sort.js': '',
    'src/words.txt': '',
    'src/table.json': '',
    'test/sort.test.js': '',
    'test/fixtures/list.json': '',
    'sort_test.go': 'package a\n\nfunc BenchmarkSort(b *testing.B) {}\n',
    'other_test.go': 'package a\n',
  },
  { origin: false },
);
const base = await openBase(sample.profile(), sample.base);

async function forbidden(measure, paths, listed) {
  const changes = paths.map((path) => ({ before: base.files.get(path), after: { path } }));
  return changesToMeasure(changes, await measureFiles(base, measure, { listed }));
}
const PRODUCT = ['src/sort.js', 'src/new.js', 'src/table.json', 'shop/rank.py', 'settings.json', 'assets/logo.png'];

test.each([
  ['node bench/run.js', ['bench/big.json', 'bench/new.json', 'data/cities.csv'], ['data/loader.py', 'README.md']],
  ['node time.js', ['numbers.txt', 'cases.js', 'src/words.txt'], ['rules.json', 'test/fixtures/list.json']],
  ['python scripts/score.py', ['gold/queries.yaml', 'gold/easy.yaml'], ['numbers.txt']],
  ['node src/cli.js numbers.txt | wc -l', ['numbers.txt'], ['src/cli.js']],
  ['node src/cli.js < numbers.txt', ['numbers.txt'], []],
  ['cat numbers.txt | node src/cli.js', ['numbers.txt'], []],
  ['cd src && ../dist/cli --input=../numbers.txt', ['numbers.txt'], []],
  ['for f in docs/*.md; do node src/cli.js "$f"; done', ['docs/[long] page.md', 'docs/new.md'], []],
  ['node src/cli.js examples/big.js', ['examples/big.js'], []],
  ["hyperfine 'mytool numbers.txt'", ['numbers.txt'], []],
  [`node -e "require('./src/sort.js')(read('numbers.txt'))"`, ['numbers.txt'], []],
  ['npm test -- --coverage', ['test/fixtures/list.json'], ['test/fixtures/new.json', 'test/sort.test.js']],
  ['go test -bench . | tail -1', ['sort_test.go'], ['other_test.go']],
  ['node scripts/compare.js', ['expected.txt'], ['rules.json']],
  ['node scripts/sum.js', ['numbers.txt'], ['src/words.txt']],
  ['node scripts/weigh.js', [], ['data/cities.csv']],
  ['wc -c < data/cities.csv', [], ['data/cities.csv']],
  ['cat numbers.txt', [], ['numbers.txt']],
  ['du -sk test/fixtures', [], ['test/fixtures/list.json']],
  ['markdownlint docs README.md | wc -l', [], ['docs/[long] page.md', 'README.md']],
  ['npm run -s size', [], ['src/cli.js', 'test/fixtures/list.json', 'bench/run.js']],
])('under the measure `%s` a lever may not change %j, and may change %j', async (measure, inputs, free) => {
  expect(await forbidden(measure, [...inputs, ...free, ...PRODUCT])).toEqual(inputs);
});

test('the setting adds paths, and frees files and folders', async () => {
  const paths = ['bench/big.json', 'bench/run.js', 'data/cities.csv', 'docs/new.md', 'docs/free.md'];
  const listed = ['docs/', '!docs/free.md', '!data/', '!./bench/big.json'];
  expect(await forbidden('node bench/run.js', paths, listed)).toEqual(['bench/run.js', 'docs/new.md']);
});
