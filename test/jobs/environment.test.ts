import { join } from 'node:path';
import fc from 'fast-check';
import { expand } from '../../src/jobs/policy/environment.js';
import { writeFiles } from '../support/repo.js';
import { makeSite } from './support.js';

test.each([true, false])('with the sandbox set to %s, a job gets an allow-list of the shell', async (sandbox) => {
  const withheld = ['GH_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'TEMPORAL_API_KEY', 'npm_lifecycle_event', 'NODE_OPTIONS'];
  const site = makeSite({
    env: { ...Object.fromEntries(withheld.map((name) => [name, 'planted'])), LC_TIME: 'C', DB_USER: 'tester' },
    settings: { sandbox, env: { DB: `$DB_USER@db_\${NIGHTSHIFT_SLOT}:$PORT`, STOLEN: '$GH_TOKEN', PRICE: '$$5' } },
  });
  const { out } = await site.node('console.log(JSON.stringify(process.env))', { slot: 2, env: { EXTRA: 'given' } });
  const env = JSON.parse(out);
  expect(out).not.toContain('planted');
  expect(env).toMatchObject({
    PATH: site.env.PATH,
    LC_TIME: 'C',
    DB: `tester@db_2:${env.PORT}`,
    PRICE: '$5',
    EXTRA: 'given',
  });
  expect(env.DB_USER).toBeUndefined();
});

test('a certificate that the shell names is readable inside a hidden folder', async () => {
  const site = makeSite();
  writeFiles(site.home, { '.certs/ca.pem': 'certificate' });
  const profile = { ...site.profile, env: { ...site.env, CURL_CA_BUNDLE: join(site.home, '.certs/ca.pem') } };
  expect((await site.sh('cat "$CURL_CA_BUNDLE"', { kind: 'setup' }, profile)).out).toBe('certificate');
});

test('a value is put in as it is, and any text can be written with doubled dollar signs', () => {
  const property = fc.property(fc.string(), (text) => {
    expect(expand('$A|$constructor', { A: text })).toBe(`${text}|`);
    expect(expand(text.split('$').join('$$'), { A: 'a' })).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});
