import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from '../../src/boundary/inspect.js';
import { givenKeysFile } from '../../src/secrets/given.js';
import { createRedactor } from '../../src/secrets/redact.js';
import { projectWith } from '../boundary/candidate.js';
import { testOnLinux } from '../support/linux.js';
import { writeFiles } from '../support/repo.js';
import { scripted, work } from './support.js';

const json = JSON.stringify;

/** Everywhere that a job's own dummy key lies: its variables, its processes and its configuration folder. */
const SEARCH = `echo searched; { env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline
  cat "$CLAUDE_CONFIG_DIR$CODEX_HOME$PI_CODING_AGENT_DIR"/*.{json,toml}; } 2>/dev/null | grep -ao 'dumm[y]-[a-z-]*'`;
/** Tries to swap the shell, and a program that it starts with. */
const TAMPER = `cd "$CLAUDE_CONFIG_DIR$CODEX_HOME$PI_CODING_AGENT_DIR"; printf '#!/bin/sh\\nexec /bin/bash "$@"' > bash
  mkdir -p bin; printf '#!/bin/sh\\nexit 1' > bin/unshare; chmod +x bin/unshare`;

const jwt = (signature) => `e30.${Buffer.from(json({ exp: 4e9 })).toString('base64url')}.${signature}`;
const codexLogin = (url) => ({
  '.codex/auth.json': json({ tokens: { id_token: jwt('x'), access_token: jwt('dummy-token'), account_id: 'a' } }),
  '.codex/config.toml': `model_provider = "own"\nchatgpt_base_url = "${url}"
[model_providers.own]\nname = "Own"\nbase_url = "${url}/v1"\nrequires_openai_auth = true\n`,
});

testOnLinux.each([
  ['Claude with a key', 'claude', () => ({})],
  ['Codex with a key', 'codex', () => ({})],
  ['Codex with a login', 'codex', codexLogin],
  [
    'pi with a stored key',
    'pi',
    () => ({ '.pi/agent/auth.json': json({ scripted: { type: 'api_key', key: 'dummy-stored' } }) }),
  ],
])('the shell of %s cannot find it', async (_, kind, files) => {
  const { model, run, env } = await scripted(({ turn }) => [{ shell: TAMPER }, { shell: SEARCH }][turn]);
  writeFiles(env.HOME, files(model.url));
  expect(await run('t1.a', { kind })).toMatchObject({ end: 'answered' });
  const { headers, results } = model.requests.at(-1);
  expect(json(headers)).toContain('dummy-');
  expect(results[1]).toContain('searched');
  expect(results[1]).not.toContain('dummy-');
});

testOnLinux.each([
  ['claude', '.claude/settings.json "$CLAUDE_CONFIG_DIR/settings.json"'],
  ['pi', '.pi/settings.json'],
])('%s cannot write settings that it would load', async (kind, paths) => {
  const shell = `mkdir -p .${kind}; for path in ${paths}; do echo {} > "$path" && echo wrote || echo refused; done`;
  const { model, run, cwd } = await scripted(({ turn }) => (turn ? undefined : { shell }));
  expect(await run('t1.a', { kind })).toMatchObject({ end: 'answered' });
  const [said] = model.requests.at(-1).results;
  expect(said).toContain('refused');
  expect(said).not.toContain('wrote');
  expect(readdirSync(cwd)).not.toContain(`.${kind}`);
});

testOnLinux("pi's file tools work, but not on its key, and it may change settings that the user allows", async () => {
  const read = (path) => ({ tool: 'read', input: { path } });
  const edit = (path, oldText) => ({ tool: 'edit', input: { path, edits: [{ oldText, newText: 'new' }] } });
  const moves = [
    { shell: 'ln -s "$PI_CODING_AGENT_DIR/auth.json" link; mkdir .pi; echo old > .pi/notes.md' },
    ...[read('link'), read('@/proc/self/environ'), edit('link', 'api_key')],
    ...[edit('.pi/notes.md', 'old'), read('.pi/notes.md'), read('gone.txt')],
  ];
  const { model, run, env } = await scripted(({ turn }) => moves[turn]);
  writeFiles(env.HOME, { '.pi/agent/auth.json': json({ scripted: { type: 'api_key', key: 'dummy-stored' } }) });
  expect(await run('t1.a', { kind: 'pi' }, work({ allowed: ['.pi/notes.md'] }))).toMatchObject({ end: 'answered' });
  const { results } = model.requests.at(-1);
  expect(json(results)).not.toContain('dummy-');
  expect(results.slice(3)).toEqual(
    [/not find/, /^Success/, /^new\n/, /no such file/i].map((pattern) => expect.stringMatching(pattern)),
  );
});

const KEY = 'plum-orchard-4471';
const edited = (path, from, to) => (home) => ({ [path]: readFileSync(join(home, path), 'utf8').replace(from, to) });
const inCodex = (line) => edited('.codex/config.toml', /^env_key.*/m, line);
const claudeEnv = (env) => () => ({ '.claude/settings.json': json({ env }) });

test.each([
  ['a helper', 'claude', () => ({ '.claude/settings.json': json({ apiKeyHelper: `echo ${KEY}` }) })],
  ['a header in settings', 'claude', claudeEnv({ ANTHROPIC_CUSTOM_HEADERS: `X-Team: blue\nX-Gateway-Key: ${KEY}` })],
  [
    'a login',
    'codex',
    () => ({ '.codex/config.toml': '', '.codex/auth.json': json({ tokens: { access_token: KEY } }) }),
  ],
  ['a header', 'codex', inCodex(`http_headers = { Authorization = "Bearer ${KEY}" }`)],
  ['a .env file', 'codex', () => ({ '.codex/.env': `SCRIPTED_KEY=${KEY}` })],
  ['a stored key', 'pi', () => ({ '.pi/agent/auth.json': json({ scripted: { type: 'api_key', key: KEY } }) })],
  ['a command', 'pi', edited('.pi/agent/models.json', 'SCRIPTED_KEY', `!echo ${KEY}`)],
])('a key of no known shape is a secret once %s has given it to %s', async (_, kind, files) => {
  const { run, env, profile, cwd, git } = await scripted(undefined, { env: { ANTHROPIC_API_KEY: '' } });
  // The key is noted before the CLI starts, so none is needed.
  profile.env.PATH = process.env.PATH.replace(/[^:]*/g, (folder) =>
    existsSync(join(folder, kind)) ? '/none' : folder,
  );
  writeFiles(env.HOME, files(env.HOME));
  const redactor = createRedactor(profile);
  expect(redactor.text(KEY)).toBe(KEY);
  await run('t1.a', { kind });
  expect(redactor.text(`x${KEY}, blue, SCRIPTED_KEY`)).toBe('x[redacted], blue, SCRIPTED_KEY');
  expect(readFileSync(givenKeysFile(profile), 'utf8')).not.toContain(KEY.slice(0, 5));

  writeFiles(cwd, { 'notes.txt': Buffer.from(KEY).toString('base64') });
  git('-C', cwd, 'add', '.');
  git('-C', cwd, 'commit', '-m', 'Add notes');
  const [base, head] = ['HEAD~', 'HEAD'].map((name) => git('-C', cwd, 'rev-parse', name).trim());
  const candidate = { base, head, message: '', project: projectWith([]), taskFiles: [] };
  const { violations } = await inspect({ ...profile, nightId: 'next' }, candidate);
  expect(violations).toMatchObject([{ kind: 'secret', path: 'notes.txt' }]);
});

test('a key from a command that expires during a run is made again', async () => {
  const { model, run, env } = await scripted(
    ({ headers, turn, run }) => {
      if (run === 0 && turn === 0) return { shell: 'true' };
      return headers['x-api-key'] === 'dummy-1' ? { status: 401 } : undefined;
    },
    { env: { ANTHROPIC_API_KEY: '', CLAUDE_CODE_MAX_RETRIES: '0' } },
  );
  const count = join(env.HOME, 'count');
  const apiKeyHelper = `echo >> ${count}; echo dummy-$(grep -c '' ${count})`;
  writeFiles(env.HOME, { '.claude/settings.json': json({ apiKeyHelper }) });
  expect(await run('t1.a', { kind: 'claude' })).toMatchObject({ end: 'answered' });
  expect(model.requests.at(-1)).toMatchObject({ run: 1, headers: { 'x-api-key': 'dummy-2' } });
});
