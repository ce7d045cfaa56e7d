import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { ApplicationFailure, defaultPayloadConverter as converter } from '@temporalio/common';
import { execa } from 'execa';
import fc from 'fast-check';
import { isKeyless } from '../../src/domain/keyless.js';
import { dataConverterFor } from '../../src/service/codec.js';
import { guestKey, ownKey } from '../../src/service/key.js';
import { isOwnByLsof, isOwnInProc } from '../../src/service/own-connections.js';
import { failureConverter } from '../../src/workflows/failure-converter.js';
import { hasLsof } from '../support/exposed.js';
import { isLinux } from '../support/linux.js';
import { scrubbedEnv } from '../support/repo.js';

const codecOf = (key, encrypted = true) => dataConverterFor(key, encrypted).payloadCodecs[0];
const key = randomBytes(32);
const here = { type: 'workflow', namespace: 'default', workflowId: 'night' };
const step = (activityId) => ({ ...here, type: 'activity', activityId, isLocal: false });
const encrypted = async (value, context = here) =>
  (await codecOf(key).encode([converter.toPayload(value)], context))[0];
const read = async (payload, context = here, codec = codecOf(key)) =>
  converter.fromPayload((await codec.decode([payload], context))[0]);
const holds = (...property) => fc.assert(fc.asyncProperty(...property), { seed: 16, numRuns: 300 });

describe('the codec', () => {
  test('gives back any value, also once the server is hidden', () =>
    holds(fc.jsonValue(), async (value) => {
      const [payload, expected] = [await encrypted(value), JSON.stringify(value)];
      expect(JSON.stringify(await read(payload))).toBe(expected);
      expect(JSON.stringify(await read(payload, here, codecOf(key, false)))).toBe(expected);
    }));

  test('takes no payload that was changed or cut short', () =>
    holds(fc.string(), fc.nat(), fc.boolean(), async (text, at, cuts) => {
      const { metadata, data } = await encrypted(text);
      const index = at % data.length;
      const changed = cuts ? data.subarray(0, index) : data.map((byte, other) => (other === index ? byte ^ 1 : byte));
      expect(isKeyless(await read({ metadata, data: changed }))).toBe(true);
    }));

  test('never fails on what a stranger sends, and never takes it', () => {
    const encoding = fc.constantFrom('json/plain', 'binary/null', 'binary/plain', 'other');
    const data = fc.oneof(fc.uint8Array({ maxLength: 400 }), fc.json().map(Buffer.from), fc.constant(undefined));
    return holds(encoding, data, fc.constantFrom('aes-256-gcm', ''), async (encoding, data, cipher) => {
      const metadata = { encoding: Buffer.from(encoding), cipher: Buffer.from(cipher), place: Buffer.from('night') };
      expect(isKeyless(await read({ metadata, data }))).toBe(true);
    });
  });

  test('takes none of another key, workflow or step', async () => {
    const payload = await encrypted('text', step('1'));
    const relabelled = { ...payload, metadata: (await encrypted('', step('2'))).metadata };
    const results = await Promise.all([
      read(payload, step('1')),
      read(payload, step('1'), codecOf(randomBytes(32))),
      read(payload, { ...step('1'), workflowId: 'other' }),
      read(payload, step('2')),
      read(relabelled, step('2')),
      read(payload, here),
    ]);
    expect(results.map(isKeyless)).toEqual([false, true, true, true, true, true]);
  });
});

test("a failure's words travel in its payload, and words in the clear are dropped", () => {
  const failure = failureConverter.errorToFailure(ApplicationFailure.create({ message: 'ours' }), converter);
  expect(failure.message).not.toContain('ours');
  const { encodedAttributes: _, ...bare } = { ...failure, message: 'theirs', stackTrace: 'theirs' };
  const error = failureConverter.failureToError({ ...failure, cause: bare }, converter);
  expect(error.message).toBe('ours');
  expect(error.cause.message + error.cause.stack).not.toContain('theirs');
});

test('commands that start together get one key, and a damaged one is named with its repair', async () => {
  const env = scrubbedEnv();
  const [first, ...others] = await Promise.all(Array.from({ length: 8 }, () => ownKey(env)));
  expect(others).toEqual(Array(7).fill(first));
  expect(await guestKey({ ...scrubbedEnv(), NIGHTSHIFT_KEY: ` ${first.toString('hex')}\r\n` })).toEqual(first);
  await expect(guestKey({ ...env, NIGHTSHIFT_KEY: 'abc' })).rejects.toThrow('NIGHTSHIFT_KEY does not hold a key');
  writeFileSync(join(env.NIGHTSHIFT_HOME, 'key'), '');
  await expect(ownKey(env)).rejects.toThrow(/key does not hold a key/);
});

describe.each([
  ['/proc', isOwnInProc, isLinux],
  ['lsof', isOwnByLsof, hasLsof],
])('who connects, by %s', (_, isOwn, available) => {
  async function judge(uid, more = '') {
    const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address();
    const script = `exec 3<>/dev/tcp/127.0.0.1/${port}; ${more || 'read -r _ <&3'}`;
    const client = execa('bash', ['-c', script], { uid, cwd: '/', reject: false });
    const [socket] = await once(server, 'connection');
    if (more) await client;
    const result = await isOwn(socket.remotePort, port);
    socket.destroy();
    server.close();
    await client;
    return result;
  }

  (available ? test : test.skip)('our own process is let in', async () => expect(await judge()).toBe(true));

  (available && process.getuid() === 0 ? test : test.skip)(
    'another account is not, also once it has gone',
    async () => {
      expect([await judge(65534), await judge(65534, 'echo stop >&3')]).toEqual([false, false]);
    },
  );
});
