import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { openAdapter } from '../../src/agents/open.js';
import { writeFiles } from '../support/repo.js';
import { scripted } from './support.js';

/** Answers as a cloud does without streaming, which Claude falls back to. */
async function startCloud() {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(404).end('{}');
    await json(request);
    requests.push({ url: request.url, authorization: request.headers.authorization });
    if (/stream/i.test(request.url)) return response.writeHead(404).end('{}');
    const content = [{ type: 'text', text: 'ok' }];
    const usage = { input_tokens: 1000, output_tokens: 1 };
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(
      JSON.stringify({ id: 'm', type: 'message', role: 'assistant', content, stop_reason: 'end_turn', usage }),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const HOME_FILES = {
  '.aws/config': '[profile work]\nregion = eu-west-1\n',
  '.aws/credentials': '[work]\naws_access_key_id = dummy-id\naws_secret_access_key = dummy-secret\n',
  'bin/aws': `#!/bin/sh\necho '{\n"AccessKeyId": "dummy-sso", "SecretAccessKey": "dummy-secret"\n}'\n`,
  'bin/gcloud': '#!/bin/sh\necho dummy-google\n',
  '.claude/.credentials.json': JSON.stringify({ claudeAiOauth: { accessToken: 'dummy-unused' } }),
};
const bedrock = (AWS_PROFILE) => (url) => ({
  CLAUDE_CODE_USE_BEDROCK: '1',
  AWS_PROFILE,
  ANTHROPIC_BEDROCK_BASE_URL: url,
});
const vertex = (url) => ({
  CLAUDE_CODE_USE_VERTEX: '1',
  CLOUD_ML_REGION: 'global',
  ANTHROPIC_VERTEX_PROJECT_ID: 'sample',
  ANTHROPIC_VERTEX_BASE_URL: url,
});

test.each([
  ['Bedrock with a stored profile', bedrock('work'), /Credential=dummy-id\/\d+\/eu-west-1\/bedrock/],
  ['Bedrock with a profile of the AWS CLI', bedrock('sso'), /Credential=dummy-sso\//],
  ['Vertex', vertex, /^Bearer dummy-google$/],
])("%s, set in Claude's settings, is used and billed", async (_, variables, authorization) => {
  const cloud = await startCloud();
  const { run, env, profile } = await scripted(undefined, { env: { ANTHROPIC_API_KEY: '' } });
  writeFiles(env.HOME, { ...HOME_FILES, '.claude/settings.json': JSON.stringify({ env: variables(cloud.url) }) });
  profile.env.PATH = `${join(env.HOME, 'bin')}:${env.PATH}`;
  expect(await run('t1.a', { kind: 'claude' }, { step: 'ping' })).toMatchObject({
    end: 'answered',
    spend: { billed: true },
  });
  expect(cloud.requests.at(-1).authorization).toMatch(authorization);
});

test.each([
  ['claude', 'bedrock-runtime.eu-west-1.amazonaws.com'],
  ['codex', '*.chatgpt.com'],
])('%s may reach the host of its region, %s', async (kind, host) => {
  const { env, profile, cwd } = await scripted();
  writeFiles(env.HOME, {
    ...HOME_FILES,
    '.claude/settings.json': JSON.stringify({ env: bedrock('work')() }),
    '.codex/config.toml': '',
    '.codex/auth.json': JSON.stringify({ tokens: { access_token: 'dummy-token' } }),
  });
  const adapter = await openAdapter(profile, { kind });
  const { access } = await adapter.launch({ briefing: { step: 'ping' }, cwd, home: join(env.HOME, 'job') });
  expect(access.network).toContain(host);
});
