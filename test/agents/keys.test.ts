import { join } from 'node:path';
import { testOnLinux } from '../support/linux.js';
import { writeFiles } from '../support/repo.js';
import { scripted } from './support.js';

const json = JSON.stringify;

/** Everywhere that a job's own dummy key lies: its variables, its processes and its configuration folder. */
const SEARCH = `echo searched; { env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline
  cat "$CLAUDE_CONFIG_DIR$CODEX_HOME$PI_CODING_AGENT_DIR"/*.{json,toml}; } 2>/dev/null | grep -ao 'dumm[y]-[a-z-]*'`;
const TAMPER = `cd "$CLAUDE_CONFIG_DIR$CODEX_HOME$PI_CODING_AGENT_DIR" && printf '#!/bin/sh\\nexec /bin/bash "$@"' > bash`;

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
