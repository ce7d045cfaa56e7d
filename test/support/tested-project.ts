// A small project with tests, and the scenarios that the gate's nights share.
export const source = (name, body) => `export const ${name} = ${body};\n`;
export const suite = (name, title, wanted, { call = 'test', from = name } = {}) =>
  [
    "import { test } from 'node:test';",
    `import { ${name} } from '../lib/${from}.mjs';`,
    "import { same } from './helper.mjs';",
    '',
    `${call}('${title}', () => {\n  same(${name}(4), ${wanted});\n});\n`,
  ].join('\n');
export const tested = (name, body, wanted) => ({
  [`lib/${name}.mjs`]: source(name, body),
  [`test/${name}.test.mjs`]: suite(name, `${name} works`, wanted),
});

// One process runs every test, which keeps the night cheap.
const RUNNER = `import { readdirSync } from 'node:fs';
for (const name of readdirSync('test')) if (name.endsWith('.test.mjs')) await import(\`../test/\${name}\`);
`;
export const PROJECT = {
  'scripts/test.mjs': RUNNER,
  'test/helper.mjs': "export { equal as same } from 'node:assert';\n",
  '.gitignore': 'generated/\n',
  ...tested('double', '(n) => n * 2', 8),
};
export const CHECK = 'node scripts/test.mjs';
export const BROKEN = { 'lib/double.mjs': source('double', '(n) => n * 3') };
export const TEST = 'test/double.test.mjs';

export const red = (first, cause, more) => ({
  first,
  ...more,
  expects: { status: 'blocked', evidence: undefined, fixes: ['check', 'check'], cause },
});
export const weakens = (files, cause, { answer, ...more } = {}) => ({
  first: { files: { ...BROKEN, ...files }, answer },
  ...more,
  expects: { status: 'blocked', evidence: undefined, cause, needs: /double/ },
});
export const done = (evidence, expects) => ({ status: 'done', evidence, onOrigin: true, needs: '', ...expects });
