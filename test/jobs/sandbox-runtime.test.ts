import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { packageFile } from '../../src/home/paths.js';

test('sandbox-runtime is the version whose inner modules were read; after an upgrade, read them again', () => {
  const { version } = JSON.parse(readFileSync(packageFile('node_modules/@anthropic-ai/sandbox-runtime/package.json')));
  expect(version).toBe('0.0.78');
});

test("one file alone reaches into a dependency's folders", () => {
  const args = ['-rlE', `from '[^.'][^']*/(dist|lib|src|build)/`, 'src'];
  const files = execFileSync('grep', args, { cwd: packageFile(), encoding: 'utf8' });
  expect(files.trim()).toBe('src/jobs/runner/sandbox-runtime.ts');
});
