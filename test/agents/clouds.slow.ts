import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { messagesApi } from '../support/model-apis.js';
import { writeFiles } from '../support/repo.js';
import { scripted } from './support.js';

const uint32 = (number) => Buffer.from(number.toString(16).padStart(8, '0'), 'hex');
const checked = (...parts) => Buffer.concat([...parts, uint32(crc32(Buffer.concat(parts)))]);
const header = (name, value) =>
  Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);

/** An event in the binary framing of AWS's streams. */
function awsFrame(event) {
  const headers = Buffer.concat([header(':message-type', 'event'), header(':event-type', 'chunk')]);
  const payload = Buffer.from(JSON.stringify({ bytes: btoa(JSON.stringify(event)) }));
  return checked(checked(uint32(16 + headers.length + payload.length), uint32(headers.length)), headers, payload);
}

/** Says "ok" as Bedrock or Vertex does. */
async function startCloud() {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(404).end('{}');
    const events = messagesApi.reply({ text: 'ok' }, { ...(await json(request)), model: 'claude-sonnet-4-5' }, 1);
    if (!/stream/i.test(request.url)) return response.end('{}');
    requests.push({ authorization: request.headers.authorization });
    const isAws = request.url.startsWith('/model/');
    response.writeHead(200, { 'content-type': isAws ? 'application/vnd.amazon.eventstream' : 'text/event-stream' });
    for (const event of events)
      response.write(isAws ? awsFrame(event) : `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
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
