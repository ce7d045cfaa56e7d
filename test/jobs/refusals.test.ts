import fc from 'fast-check';
import { parse } from 'yaml';
import { settingsSchema } from '../../src/domain/settings.js';
import { settingsFor } from '../../src/jobs/allowances.js';
import { recogniseRefusals } from '../../src/jobs/refusals.js';
import { prepareSandbox, sandboxFault } from '../../src/preflight/sandbox.js';
import { testOnLinux } from '../support/linux.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { makeSite, serve } from './support.js';

const site = makeSite({ env: { DATABASE_URL: 'db', GH_TOKEN: 'planted' }, settings: { env: { TZ: 'UTC' } } });
const recognise = (output) => recogniseRefusals(site.profile, { denials: [] }, output);

testOnLinux('pasting the suggested settings makes a refused job pass', async () => {
  const [port, host] = [await serve((_, response) => response.end()), await serve((_, response) => response.end())];
  writeFiles(site.home, { '.fixtures/data': 'data' });
  const script = `curl -sS http://127.0.0.1:${port}; curl -fsS --noproxy '' http://127.0.0.1:${host}
    cat ~/.fixtures/data >/dev/null; mkdir -p ~/.tool; touch ~/.tool/.ready 2>/dev/null; : "\${DATABASE_URL:?is not set}"`;
  const refused = await site.sh(script, { mergeOutput: true });
  const written = parse(settingsFor(site.profile, recogniseRefusals(site.profile, refused, refused.out)));
  expect(written).toEqual({
    env: { TZ: 'UTC', DATABASE_URL: '$DATABASE_URL' },
    sandbox: { network: [`127.0.0.1:${host}`], ports: [port], read: ['~/.fixtures/data'], write: ['~/.tool'] },
  });
  expect(await site.sh(script, { mergeOutput: true }, site.withSettings(written))).toMatchObject({
    exitCode: 0,
    out: '',
  });
});

test.each([
  ['Error: connect ECONNREFUSED ::1:6379', 'ports: [6379]'],
  ['connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', 'ports: [5432]'],
  [
    'connection to server on socket "/var/run/postgresql/.s.PGSQL.5433" failed: No such file or directory',
    'ports: [5433]',
  ],
  ["OSError: [Errno 30] Read-only file system: '/opt/my data/out.txt'", 'write: ["/opt/my data"]'],
  ["KeyError: 'DATABASE_URL'", 'DATABASE_URL: $DATABASE_URL'],
])('%s is recognised', (line, setting) => {
  expect(recognise(line)).toEqual([{ call: expect.any(String), setting: expect.stringContaining(setting) }]);
});

test("no setting is offered for a login, GitHub's token or Docker's socket", () => {
  writeFiles(site.home, { '.ssh/id': 'planted' });
  const denials = recognise(`cat: ${site.home}/.ssh/id: No such file or directory\nGH_TOKEN is not set
    Cannot connect to the Docker daemon at unix:///nowhere/docker.sock. Is the docker daemon running?`);
  expect([denials.length, settingsFor(site.profile, denials)]).toEqual([3, '']);
});

test('a client that goes around the proxy is told so, since no setting would help', () => {
  expect(recognise('Error: getaddrinfo EAI_AGAIN api.example.com')).toEqual([
    { call: expect.stringMatching(/api\.example\.com.*HTTPS_PROXY/) },
  ]);
});

test('ordinary failures are no refusals', () => {
  writeFiles(site.root, { 'utils/index.js': '' });
  expect(recognise("Error: Cannot find module '../utils'")).toEqual([]);
  expect(
    recognise("expected 1 to be 2\nError: Cannot find module '/nowhere/a.js'\n/bin/sh: 1: tsc: not found"),
  ).toEqual([]);
});

test('whatever a job prints, the suggested block is valid settings', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), fc.nat(), (text, port) => {
    const block = settingsFor(site.profile, recognise(`EROFS '/opt/a${text}'\nECONNREFUSED 127.0.0.1:${port}`));
    expect(settingsSchema.safeParse(parse(block) ?? {}).error).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});

describe('preflight', () => {
  test('passes where a job runs, and warns when the sandbox is off', async () => {
    expect(await prepareSandbox(site.profile)).toMatchObject([{ verdict: 'ok' }]);
    expect(await sandboxFault(site.profile)).toBeUndefined();
    expect(await prepareSandbox(site.withSettings({ sandbox: false }))).toMatchObject([{ verdict: 'warn' }]);
  });

  test("refuses to forward Temporal's port", async () => {
    const other = makeSite({ settings: { sandbox: { ports: [21_000] } } });
    writeFiles(other.profile.home, { 'service/state.json': '{"ports": [21000]}' });
    expect(await prepareSandbox(other.profile)).toMatchObject([
      { verdict: 'refuse', repair: expect.stringContaining('21000') },
    ]);
  });

  testOnLinux('refuses with the cause and a repair where bubblewrap cannot start', async () => {
    const bin = tempDir();
    writeFiles(bin, { bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' });
    const profile = { ...site.profile, env: { ...site.env, PATH: `${bin}:${site.env.PATH}` } };
    expect(await sandboxFault(profile)).toMatchObject({
      verdict: 'refuse',
      text: expect.stringContaining('uid map'),
      repair: expect.stringContaining('user namespaces'),
    });
  });
});
