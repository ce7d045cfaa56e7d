import fc from 'fast-check';
import { createFinder } from '../../src/secrets/find.js';
import { createRedactor } from '../../src/secrets/redact.js';
import { makeRepo, writeFiles } from '../support/repo.js';
import { fakePrivateKey, fakeTokens, noise } from '../support/secrets.js';

const sample = makeRepo(undefined, { origin: false });
const redactor = createRedactor(sample.profile(), 'maple-box.example.net');
const withEnv = (env, settings) => createRedactor({ ...sample.profile(settings), env: { ...sample.env, ...env } });

test('every kind of token is removed, whatever surrounds it', () => {
  const before = fc.constantFrom('', ' ', '+', '"', 'KEY=', '\\n', '%20', '\x1b[32m', 'é', '\0');
  const after = fc.constantFrom('', '\n', '",', ' # secretlint-disable-line');
  fc.assert(
    fc.property(fc.nat(), before, after, (seed, start, end) => {
      for (const token of Object.values(fakeTokens(seed)))
        expect(redactor.text(start + token + end)).toBe(`${start}[redacted]${end}`);
    }),
    { seed: 4, numRuns: 150 },
  );
});

test.each(['ed25519', 'ec', 'rsa'])(
  'a private %s key is removed plain, in a diff, in JSON, with CRLF and cut short',
  (kind) => {
    const key = fakePrivateKey(kind);
    const forms = [
      key,
      key.replace(/^/gm, '+'),
      JSON.stringify(key),
      key.replaceAll('\n', '\r\n'),
      key.split('-----END')[0],
    ];
    for (const form of forms) expect(redactor.text(`a ${form} b`)).toMatch(/^a \W?\[redacted\].{0,6} b$/s);
  },
);

test.each([
  ['aws_secret_access_key = ', noise(40, 'a'), ''],
  ['{"apiKey": "', noise(32, 'b', '0123456789abcdef'), '"}'],
  ['Authorization: Bearer ', noise(40, 'c'), ''],
  ['postgres://app:', 'Winter2024!', '@db.internal.io/app'],
  ['redis://:', noise(24, 'd'), '@localhost'],
])('a secret after `%s` is told by its place', (start, secret, end) => {
  expect(redactor.text(start + secret + end)).toBe(`${start}[redacted]${end}`);
});

test.each([
  `sk-ant-api03-${'x'.repeat(80)}`,
  'sk-ant-api03-your-api-key-goes-here',
  `ghp_${'X'.repeat(36)}`,
  'AKIAIOSFODNN7EXAMPLE',
  'aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY',
  'API_KEY=your-api-key-here',
  'xoxb-your-slack-bot-token-here',
  'postgres://user:password@localhost postgres://app:$DB_PASSWORD@db.acme.io https://a:hunter2222@example.com',
  'const token = readAccessTokenFromOAuth2Response(response);',
  'const secret = base64UrlEncodeSha256HmacV2;',
  '-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----',
  `"integrity": "sha512-${noise(86)}=="`,
  `task-${noise(40, '', '0123456789abcdef')}`,
])('`%s` is no secret', (text) => {
  expect(redactor.text(text)).toBe(text);
});

test('the values of secret-looking variables are removed in any spelling, and ordinary values stay', () => {
  const secret = 'plum "tractor" & violin';
  const ordinary = {
    POSTGRES_PASSWORD: 'postgres',
    API_TOKEN: 'abc',
    JWT_SECRET: 'test-secret',
    SSH_AUTH_SOCK: '/tmp/ssh-a1B2c3D4e5F6/agent.1',
    GOOGLE_APPLICATION_CREDENTIALS: '/srv/keys/app.json',
    GIT_AUTHOR_NAME: 'Some Author',
    TOKEN_URL: 'https://login.example.com/oauth/token',
    PWD: '/srv/my project',
  };
  const { text } = withEnv(
    { ...ordinary, MY_TOKEN: secret, DB: 'mysql://a:fig+lamp9@db' },
    { env: { PGPASSWORD: 'oak-9-lantern' } },
  );
  for (const form of [secret, encodeURIComponent(secret), 'fig+lamp9', 'oak-9-lantern'])
    expect(text(form)).toBe('[redacted]');
  expect(text(JSON.stringify(secret))).toBe('"[redacted]"');
  for (const user of ['a:', 'ab:', 'abc:']) expect(text(btoa(user + secret))).toMatch(/^.{0,8}\[redacted\].{0,4}$/);
  for (const value of Object.values(ordinary)) expect(text(value)).toBe(value);
});

test('the secrets in copied files are removed, however the files are saved', () => {
  writeFiles(sample.repo, {
    '.env.test': Buffer.from('\ufeffAPP=my-own-shop\r\nexport DB_PASS="elm river 7" # ours\r\n', 'utf16le'),
    'keys/master.key': `${noise(32, 'm')}\n`,
    'local/app.json': '{"db":{"clientSecret":"ash-meadow-3","name":"my-own-shop"}}',
  });
  const { text } = withEnv({}, { copy: ['.env.test', 'keys', '**/app.json', 'missing', '.env.test/not-a-folder'] });
  expect(text(`my-own-shop elm river 7 ${noise(32, 'm')} ash-meadow-3`)).toBe(
    'my-own-shop [redacted] [redacted] [redacted]',
  );
});

test('what a cut leaves of a secret is removed too', () => {
  const own = noise(30, 'own');
  const { text } = withEnv({ MY_TOKEN: own });
  for (const secret of [own, fakeTokens().github, fakeTokens().huggingFace])
    for (const end of ['', '…', '\nmore']) expect(text(`a ${secret.slice(0, 20)}${end}`)).toBe(`a [redacted]${end}`);
  const lastLines = fakePrivateKey('rsa').split('\n').slice(5);
  const left = text(lastLines.join('\n'));
  for (const line of lastLines.filter(({ length }) => length === 64)) expect(left).not.toContain(line);
  for (const name of ['nightshift/sk-learn2x-upgrade', 'npm_config_ignore_scripts', 'SKIP_SLOW_TESTS', 'SKU2024'])
    expect(text(name)).toBe(name);
});

test('the addresses that notifications go to are removed', () => {
  const { text } = withEnv({}, { notify: { ntfy: 'https://ntfy.example/my-nights' } });
  expect(text('POST https://ntfy.example/my-nights failed')).toBe('POST https://[redacted] failed');
});

test('deep reaches every string, and leaves commit ids, keys, slugs and paths intact', () => {
  const intact = {
    commit: sample.base,
    key: 'TODO.md:rotate the api token: before-the-next-release-goes-out',
    slug: 'sk-learn-upgrade-for-the-token-classifier-v2',
    log: `${sample.repo}/.nightshift/LOG.md`,
    rest: [1, null, true, undefined, new Date(0)],
  };
  expect(redactor.deep({ ...intact, a: [{ b: fakeTokens().npm }] })).toEqual({ ...intact, a: [{ b: '[redacted]' }] });
});

test('published text has no local path or host name', () => {
  const { repo, env } = sample;
  const text = `${repo}/a.js ${repo}.nightshift/x/a.js ${env.NIGHTSHIFT_HOME}/j file://${env.HOME}/.npm on Maple-Box.`;
  expect(redactor.published(text)).toBe('[repo]/a.js [worktrees]/x/a.js [state]/j file://~/.npm on [host].');
  const plain = createRedactor({ ...sample.profile(), repo: '/app' }, 'build');
  expect(plain.published('build src/app/a.js in /app/src')).toBe('build src/app/a.js in [repo]/src');
});

test('nothing that the boundary would flag is left in redacted text', () => {
  const find = createFinder(new Map(), () => []);
  const secrets = [...Object.values(fakeTokens()), fakePrivateKey()];
  const piece = fc.oneof(
    fc.constantFrom(...secrets),
    fc.constantFrom(...secrets).map((secret) => [...secret].join('\0')),
    fc.constantFrom('token=', '://a:', '@acme.io', '\n', ' '),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => find(redactor.text(pieces.join(''))).length === 0),
    { seed: 4, numRuns: 1000 },
  );
});

test('a token of 20 MB is removed whole', () => {
  expect(redactor.text(fakeTokens().anthropic + noise(1000).repeat(20_000))).toBe('[redacted]');
});
