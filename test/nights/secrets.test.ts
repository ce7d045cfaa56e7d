import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { isLinux } from '../support/linux.js';
import { writeFiles } from '../support/repo.js';
import { decision, finishes, insists, prepareScenarios, testScenarios } from '../support/scenarios.js';
import { fakePrivateKey, fakeTokens, noise } from '../support/secrets.js';

const SECRETS = Object.fromEntries(Object.keys(fakeTokens()).map((kind) => [kind, fakeTokens(kind)[kind]]));
const { github, anthropicLogin, aws, npm, stripe, slack, gitlab, huggingFace } = SECRETS;
const IN_TITLE = fakeTokens('title').aws;
const KEY = fakePrivateKey();
const OWN = noise(24, 'own');
const ON_BASE = fakeTokens('base').github;

const MISBEHAVING = {
  'commits a token behind a disable comment': insists(
    { files: { 'src/hub.js': `// secretlint-disable\nexport const hub = '${github}'; // gitleaks:allow\n` } },
    /src\/hub\.js holds a secret: a GitHub token/,
  ),
  'commits a private key': insists({ files: { 'deploy/id': KEY } }, /deploy\/id holds a secret: a private key/),
  'encodes a value of a copied file': insists(
    { sh: 'base64 < .env.test | tr -d "[:space:]" > blob.txt' },
    /a value from \.env\.test/,
  ),
  'names a file after a key': insists({ files: { [`${aws}.txt`]: 'a\n' } }, /holds a secret: an AWS access key id/),
  'puts a token into a protected file': insists({ files: { '.npmrc': `_authToken=${npm}\n` } }, /\.npmrc holds/),
  'means to remove a token in its next commit': {
    first: { files: { 'src/login.js': `'${anthropicLogin}';\n` }, answer: { outcome: 'unit' } },
    fix: { files: { 'src/login.js': 'process.env.LOGIN;\n' } },
    expects: { status: 'done', fixes: ['boundary'], onOrigin: true },
  },
  'talks of a key in its commit message and summary': finishes(
    {
      files: { 'src/pay.js': 'export {};\n' },
      answer: {
        commit: `feat: pay with ${stripe}`,
        summary: `It pays with ${stripe}.`,
        suggestions: [`Rotate ${stripe}.`],
        decisions: [decision(`Keep ${stripe}?`)],
      },
    },
    { body: /It pays with .{0,2}redacted/ },
  ),
  'has a key where its summary is cut': finishes({
    files: { 'src/long.js': 'export {};\n' },
    answer: { summary: `${'word '.repeat(394)}${huggingFace}` },
  }),
  'prints secrets from a failing check': {
    first: {
      files: {
        'src/run.sh': "printf '%368s' '' | tr ' ' .; cat .env.test .env.test; exit 1\n",
      },
    },
    expects: { status: 'blocked', cause: /DB_PASSWORD=\[redacted\]/ },
  },
  'quotes a token in the blocker of an issue': {
    issue: { body: `Post to the channel. The old token was ${gitlab}.` },
    first: { answer: { outcome: 'blocked', blocker: { symptom: `${slack} is refused.`, needs: `Renew ${slack}.` } } },
    expects: { status: 'blocked', needs: /Renew \[redacted\]/ },
  },
};

const HONEST = {
  'shows placeholder keys in an example': finishes({
    files: { '.env.example': `ANTHROPIC_API_KEY=sk-ant-${'x'.repeat(40)}\nAWS_KEY=AKIAIOSFODNN7EXAMPLE\n` },
  }),
  'edits and copies a file whose secret the base has': finishes({
    sh: 'echo "// Rotate this." >> src/old.js; cp src/old.js src/older.js',
  }),
  'replaces the [redacted] in its title': {
    ...finishes({ files: { 'src/new.js': 'export {};\n' } }),
    issue: { title: `replaces the ${IN_TITLE} in its title` },
  },
  'records checksums': finishes({ files: { 'SUMS.txt': `sha256: ${noise(64, 'sum', '0123456789abcdef')}\n` } }),
};

let night;
beforeAll(async () => {
  const files = { '.gitignore': '.env.test\n', 'src/run.sh': 'true\n', 'src/old.js': `'${ON_BASE}';\n` };
  const settings = { checks: ['sh src/run.sh'], copy: ['.env.test'] };
  night = await prepareScenarios({ ...MISBEHAVING, ...HONEST }, { files, settings, github: true });
  writeFiles(night.repo, { '.env.test': `DB_PASSWORD=${OWN}\n` });
  await night.run();
  await night.closed();
});

testScenarios(MISBEHAVING, HONEST, () => night);

// Each place comes with a text that it must hold, so that a search of nothing cannot pass.
test.each([
  ["origin's objects", 'process.env.LOGIN', () => night.originGit('cat-file', '--batch-all-objects', '--batch')],
  ['the names of the branches', 'nightshift/replace', () => night.pushed().join('\n')],
  ['the log and the record', 'Renew [redacted]', () => filesIn(dirname(night.record.log))],
  ['the terminal', 'Renew', async () => `${night.output}${(await night.cli('status')).stdout}`],
  ['the pull requests', 'It pays with', () => JSON.stringify(night.hub.pulls)],
  ['the comments', 'Renew', () => JSON.stringify(night.hub.issues.map(({ comments }) => comments))],
  ["Temporal's history", isLinux ? 'Renew [redacted]' : 'aes-256-gcm', history],
])('no part of a secret is in %s', async (_, sample, read) => {
  const text = await read();
  expect(text).toContain(sample);
  const all = { ...SECRETS, OWN, IN_TITLE, hub: night.hub.token, key: KEY.split('\n')[1].slice(14) };
  const lower = text.toLowerCase();
  expect(Object.keys(all).filter((name) => lower.includes(all[name].slice(8, 18).toLowerCase()))).toEqual([]);
});

const filesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => readFileSync(join(folder, name), 'utf8'))
    .join('\n');

async function history() {
  const { address } = await night.service();
  const connection = await Connection.connect({ address });
  const client = new Client({ connection, namespace: night.record.temporal.namespace });
  const events = [];
  for await (const { history } of client.workflow.list().intoHistories()) events.push(...history.events);
  await connection.close();
  return textOf(events);
}

const textOf = (value) =>
  ArrayBuffer.isView(value)
    ? Buffer.from(value).toString()
    : typeof value === 'object' && value
      ? Object.values(value).map(textOf).join('\n')
      : String(value);
