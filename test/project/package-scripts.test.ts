import { isUsable, isWatchingJest } from '../../src/project/ecosystems/package-scripts.js';

test.each([
  ['jest --watchAll=false', true],
  ['echo "add --watch or --fix to taste" && jest # not --watch', true],
  ['tsc && grep -w TODO src', true],
  ['eslint --fix-dry-run .', true],
  ['npm run watch -- --watch=false', true],
  ['npm test', true],
  ['npm run -s watch', false],
  ['concurrently "tsc -w" jest', false],
  ['cross-env A=1 npx vitest dev', false],
  ['prettier "--write" .', false],
  ['echo "Error: no test specified" && exit 1', false],
])('whether the script `%s` can be a check is %s', (script, usable) => {
  expect(isUsable({ test: script, watch: 'jest --watch' }, 'test')).toBe(usable);
});

test('only Jest alone can be told not to watch', () => {
  const scripts = ['CI=1 jest --watch -t "a|b"', 'jest --watch && tsc', 'mocha --watch'];
  expect(scripts.map(isWatchingJest)).toEqual([true, false, false]);
});
