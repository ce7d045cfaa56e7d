// Times the boundary rules on a 1,000-file diff, and the redactor on ordinary and awkward text.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inspect } from '../src/boundary/inspect.js';
import { makeProfile } from '../src/home/profile.js';
import { createRedactor } from '../src/secrets/redact.js';
import { fakeTokens, noise } from '../test/support/secrets.js';

const repo = mkdtempSync(join(tmpdir(), 'ns-bench-'));
const env = { PATH: process.env.PATH ?? '', HOME: repo, API_TOKEN: noise(30) };
const profile = makeProfile({
  home: repo,
  repoId: 'a',
  nightId: 'a',
  repo,
  gitDir: repo,
  env,
  written: {},
  choices: {},
});
const git = (...args: string[]): string =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
    cwd: repo,
    env,
  })
    .toString()
    .trim();

function commit(files: [string, string | null][]): string {
  for (const [name, text] of files) {
    mkdirSync(dirname(join(repo, name)), { recursive: true });
    if (text === null) rmSync(join(repo, name));
    else writeFileSync(join(repo, name), text);
  }
  git('add', '-A');
  git('commit', '-qm', 'change');
  return git('rev-parse', 'HEAD');
}

async function row(name: string, runs: number, work: () => unknown): Promise<void> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(Math.round(performance.now() - start));
  }
  console.log(`| ${name} | ${times.sort((a, b) => a - b)[runs >> 1]} ms |`);
}

const source = (n: number): string =>
  Array.from({ length: 100 }, (_, line) => `export const value${line} = compute(${n}, 'some text');\n`).join('');
const each = (
  from: number,
  to: number,
  text: (n: number) => string | null,
  folder = 'src',
): [string, string | null][] =>
  Array.from({ length: to - from }, (_, n) => [`${folder}/part${(from + n) % 40}/file${from + n}.ts`, text(from + n)]);

try {
  git('init', '-q', '-b', 'main');
  const base = commit([
    ['package.json', '{"scripts": {"test": "sh check.sh"}}'],
    ['check.sh', 'jest'],
    ...each(0, 2000, source),
  ]);
  const honest = commit([
    ...each(0, 800, (n) => `${source(n)}// edited\n`),
    ...each(800, 900, () => null),
    ...each(800, 900, (n) => `${source(n)}// moved\n`, 'lib'),
    ...each(2000, 2100, source),
  ]);
  const guilty = commit([
    ['package.json', '{}'],
    ['src/key.ts', fakeTokens().github],
  ]);
  const project = { setup: ['npm ci'], prepare: [], format: [], checks: [{ run: 'npm test' }] };
  const judge = (head: string) => () => inspect(profile, { base, head, message: 'a', project, taskFiles: [] });
  await row('Boundary rules, 1,000 files of 5 kB', 5, judge(honest));
  await row('The same with a secret and a manifest edit', 5, judge(guilty));

  const { text } = createRedactor(profile);
  const units = {
    source: source(1),
    tokens: `${fakeTokens().github} `,
    base64: noise(1000),
    'near misses': 'sk-eyJ-://a:token= -----BEGIN PRIVATE KEY-----',
    'UTF-16': [...source(1)].join('\0'),
  };
  for (const [name, unit] of Object.entries(units))
    for (const megabytes of [1, 10]) {
      const input = unit.repeat((megabytes * 1e6) / unit.length);
      await row(`Redactor, ${megabytes} MB of ${name}`, 1, () => text(input));
    }
} finally {
  rmSync(repo, { recursive: true, force: true });
}
