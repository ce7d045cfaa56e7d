import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { claudeTokenFile } from '../../src/agents/claude-login.js';
import { openAdapter } from '../../src/agents/open.js';
import { packageFile } from '../../src/home/paths.js';
import { scrubbedEnv, writeFiles } from '../support/repo.js';
import { compare, review, scripted } from './support.js';

const HOUR = 3_600_000;

test("Claude's subscription is used before an API key, unless the settings choose the API", async () => {
  const { model, run, env, profile } = await scripted(({ turn }) =>
    turn ? undefined : { shell: 'env; cat ~/.claude/.cred*' },
  );
  const claudeAiOauth = { accessToken: 'dummy-access', refreshToken: 'dummy-refresh', expiresAt: Date.now() + HOUR };
  writeFiles(env.HOME, { '.claude/.credentials.json': JSON.stringify({ claudeAiOauth }) });
  expect((await run('t1.a', { kind: 'claude' })).spend.billed).toBe(false);
  expect(model.requests[0].headers.authorization).toBe('Bearer dummy-access');
  expect(JSON.stringify(model.requests)).not.toMatch(/dummy-anthropic-key|dummy-scripted-key|dummy-refresh/);

  expect((await run('t1.b', { kind: 'claude', billing: 'api' })).spend.billed).toBe(true);
  expect(model.requests.at(-1).headers['x-api-key']).toBe('dummy-anthropic-key');

  writeFiles('/', { [claudeTokenFile(profile.home)]: 'dummy-kept\n' });
  await run('t1.c', { kind: 'claude' }, { step: 'ping' });
  expect(model.requests.at(-1).headers.authorization).toBe('Bearer dummy-kept');
});

test.each([
  [
    'a plan',
    '.claude/.credentials.json',
    { claudeAiOauth: { accessToken: 'dummy-a', scopes: ['user:inference'], subscriptionType: 'max' } },
  ],
  ['a Console key', '.claude.json', { primaryApiKey: 'dummy-console' }],
])('Claude with %s and no model asks as it does by hand', async (_, file, login) => {
  const place = await scripted(undefined, { env: { ANTHROPIC_API_KEY: '' } });
  writeFiles(place.env.HOME, { [file]: JSON.stringify(login) });
  const { byHand, atNight } = await compare(place, { kind: 'claude' });
  expect(atNight).toMatchObject({ model: byHand.model, key: byHand.key });
});

test("pi never gets a Claude subscription's login, and an API key in its place is billed", async () => {
  const { model, run, env, profile } = await scripted(undefined, { env: { ANTHROPIC_API_KEY: '' } });
  const anthropic = { type: 'oauth', access: 'sk-ant-oat-dummy', refresh: 'dummy-refresh', expires: Date.now() + HOUR };
  writeFiles(env.HOME, {
    '.pi/agent/auth.json': JSON.stringify({ anthropic }),
    '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: { baseUrl: model.url } } }),
  });
  expect((await run('t1.a', { kind: 'pi' })).outage).toMatchObject({ repair: expect.stringContaining('kind: claude') });
  profile.env.ANTHROPIC_API_KEY = 'dummy-key';
  expect((await run('t1.b', { kind: 'pi' })).spend).toMatchObject({ billed: true, cost: expect.any(Number) });
  expect(model.requests.map(({ headers }) => headers['x-api-key'])).toEqual(['dummy-key']);
});

const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;
const expiringIn = (ms) => jwt({ exp: Math.round((Date.now() + ms) / 1000) });

test.each([
  ['has expired', -HOUR],
  ['is refused', 100 * HOUR],
])("parallel runs refresh Codex's login once when it %s, and it is saved", async (_, life) => {
  const fresh = expiringIn(200 * HOUR);
  const refreshes = [];
  const issuer = createServer(async (request, response) => {
    const used = (await text(request)).match(/dummy-refresh-\d/)?.[0];
    if (!used) return response.writeHead(400).end('{}');
    refreshes.push(used);
    response.end(JSON.stringify({ access_token: fresh, refresh_token: 'dummy-refresh-2' }));
  });
  await once(issuer.listen(0, '127.0.0.1').unref(), 'listening');
  const { model, run, env } = await scripted(
    ({ headers }) => (headers.authorization === `Bearer ${fresh}` ? undefined : { status: 401 }),
    {
      env: { CODEX_REFRESH_TOKEN_URL_OVERRIDE: `http://127.0.0.1:${issuer.address().port}/token` },
    },
  );
  const tokens = {
    id_token: jwt({}),
    access_token: expiringIn(life),
    refresh_token: 'dummy-refresh-1',
    account_id: 'a',
  };
  writeFiles(env.HOME, {
    '.codex/auth.json': JSON.stringify({ tokens, last_refresh: new Date().toISOString() }),
    '.codex/config.toml': `model_provider = "gateway"\nchatgpt_base_url = "${model.url}"\n[model_providers.gateway]\nname = "Gateway"\nbase_url = "${model.url}/v1"\nrequires_openai_auth = true\nstream_max_retries = 0\n`,
  });
  const runs = await Promise.all(['t1.a', 't2.a'].map((id) => run(id, { kind: 'codex' }, review())));
  issuer.close();
  expect(runs).toMatchObject(Array(2).fill({ end: 'answered', spend: { billed: false } }));
  expect(refreshes).toEqual(['dummy-refresh-1']);
  expect(readFileSync(join(env.HOME, '.codex/auth.json'), 'utf8')).toContain('dummy-refresh-2');
});

test('a broken configuration file makes that agent unavailable, by name', async () => {
  const { run, env } = await scripted();
  writeFiles(env.HOME, { '.codex/config.toml': 'model = ' });
  expect((await run('t1.a', { kind: 'codex' })).outage.repair).toContain('config.toml');
});

test('login keeps a piped token privately, and refuses anything else', () => {
  const env = scrubbedEnv();
  const login = (input) => spawnSync(process.execPath, [packageFile('dist', 'nightshift.js'), 'login'], { env, input });
  const file = claudeTokenFile(env.NIGHTSHIFT_HOME);
  expect(login('dummy-token\r\n').status).toBe(0);
  expect(login('two words').status).toBe(1);
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual(['dummy-token\n', 0o600]);
});

test.each([
  ['claude', 'bedrock-runtime.eu-west-1.amazonaws.com'],
  ['codex', '*.chatgpt.com'],
])('%s may reach the host of its region, %s', async (kind, host) => {
  const { env, profile, cwd } = await scripted();
  writeFiles(env.HOME, {
    '.aws/config': '[default]\nregion = eu-west-1\n',
    '.claude/settings.json': JSON.stringify({
      env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_BEARER_TOKEN_BEDROCK: 'dummy-key' },
    }),
    '.codex/config.toml': '',
    '.codex/auth.json': JSON.stringify({ tokens: { access_token: 'dummy-token' } }),
  });
  const adapter = await openAdapter(profile, { kind });
  const { access } = await adapter.launch({ briefing: { step: 'ping' }, cwd, home: join(env.HOME, 'job') });
  expect(access.network).toContain(host);
});
