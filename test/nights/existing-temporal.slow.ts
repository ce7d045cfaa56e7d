import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { findTool } from '../../src/home/tools.js';
import { nightshift, prepareNight, serviceEnv } from '../support/night.js';
import { beforeCleanup, writeFiles } from '../support/repo.js';
import { startGateway } from '../support/tls-gateway.js';

const API_KEY = 'a-key-made-up-for-this-test';

let temporal;
let gateway;
let byKey;
let nights;

beforeAll(async () => {
  const homes = [serviceEnv(), serviceEnv()];
  const executable = { type: 'existing-path', path: await findTool('temporal', process.env) };
  const extraArgs = ['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'];
  temporal = await TestWorkflowEnvironment.createLocal({ server: { executable, namespace: 'team', extraArgs } });
  gateway = await startGateway(temporal.address, API_KEY);
  beforeCleanup(() => temporal.teardown());
  const { address, files } = gateway;

  byKey = {
    TEMPORAL_ADDRESS: address,
    TEMPORAL_NAMESPACE: 'team',
    TEMPORAL_API_KEY: API_KEY,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: files.ca,
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
  };
  const profile = `[profile.work]\naddress = "${address}"\nnamespace = "team"\n
[profile.work.tls]\nserver_name = "localhost"\nserver_ca_cert_path = "${files.ca}"
client_cert_path = "${files.client}"\nclient_key_path = "${files.key}"\n`;
  const config = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
  writeFiles(homes[1].HOME, { [`${config}/temporalio/temporal.toml`]: profile });

  const envs = [
    { ...homes[0], ...byKey },
    { ...homes[1], TEMPORAL_PROFILE: 'work' },
  ];
  const agent = ({ step, write }) => void (step === 'implement' && write('env.json', JSON.stringify(process.env)));
  nights = await Promise.all(envs.map(async (env) => (await prepareNight({ todo: ['One'], agent, env })).run()));
});

test('two homes run a night each on one namespace at once, by API key and by a profile with a certificate', async () => {
  for (const { record, statuses, steps } of nights) {
    expect([statuses, steps(1)]).toEqual([['done'], ['implement', 'review', 'challenge']]);
    expect(record.temporal.namespace).toBe('team');
    expect((await temporal.client.workflow.getHandle(record.temporal.workflowId).describe()).type).toBe('night');
  }
  for (const by of ['key', 'certificate']) {
    expect(gateway.admitted).toContain(`${by} StartWorkflowExecution`);
    expect(gateway.admitted).toContain(`${by} PollActivityTaskQueue`);
  }
});

test('no server of our own runs, and the API key reaches no job, log or history, and the history is encrypted', async () => {
  const [night] = nights;
  expect((await night.service()).pids.server).toBeNull();
  const history = await temporal.client.workflow.getHandle(night.record.temporal.workflowId).fetchHistory();
  const texts = [
    night.git('show', 'nightshift/one:env.json'),
    night.log,
    JSON.stringify(history, (_, value) => (value?.data instanceof Object ? String(Buffer.from(value.data)) : value)),
    readFileSync(join(night.env.NIGHTSHIFT_HOME, 'service/worker.log'), 'utf8'),
  ];
  expect(texts[2]).not.toContain('hasWork');
  expect(texts.filter((text) => text.includes(API_KEY))).toEqual([]);
});

test.each([
  ['a wrong key', { TEMPORAL_API_KEY: 'wrong' }, /UNAUTHENTICATED/],
  ['a certificate of an unknown authority', { TEMPORAL_TLS_SERVER_CA_CERT_PATH: '' }, /certificate/],
  ['a missing certificate file', { TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'absent.pem' }, /absent\.pem/],
])('%s is refused by its cause', async (_, change, cause) => {
  const env = { ...nights[0].env, ...change };
  const { exitCode, stderr } = await nightshift(['service', 'start'], { env, cwd: nights[0].repo });
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(cause)]);
  expect(stderr).toMatch(/^refuse .*TEMPORAL_\*/s);
});
