import { join } from 'node:path';
import fc from 'fast-check';
import { expand } from '../../src/jobs/policy/environment.js';
import { planLaunch } from '../../src/jobs/policy/plan.js';
import { chooseToolchains } from '../../src/project/toolchains/choose.js';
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

test('a check runs as on CI: with no TERM, with a locale and a user, and able to commit', async () => {
  const site = makeSite({ env: { TERM: 'xterm' } });
  writeFiles(site.home, { '.gitconfig': null });
  const { LANG: _, ...env } = site.env;
  const script = 'cd "$TMPDIR" && git init -q && git commit -qm x --allow-empty && env';
  const { out } = await site.sh(script, {}, { ...site.profile, env });
  expect(out).toMatch(/^LANG=.*UTF-8$/m);
  expect(out).toMatch(/^USER=\w/m);
  expect(out).not.toMatch(/^(TERM|NODE_USE_ENV_PROXY)=/m);
});

test("a project in a subfolder gets its caches and download hosts, and a task's new project opens none", async () => {
  const site = makeSite({
    files: {
      'web/app/package.json': '{}',
      'web/app/pnpm-lock.yaml': '',
      'web/app/.npmrc': 'registry=https://npm.example.com',
      'jvm/build.gradle': '',
      'jvm/gradle/wrapper/gradle-wrapper.properties': 'distributionUrl=https\\://gradle.example.com/gradle.zip',
    },
  });
  await chooseToolchains(site.profile, site.base);
  writeFiles(site.cwd, { 'new/package.json': '{}', 'new/.npmrc': 'registry=https://other.example.com' });
  const plan = (kind) => planLaunch(site.profile, site.spec('true', { kind }), site.cwd);
  const [setup, agent] = [await plan('setup'), await plan('agent')];
  expect(setup.env).toMatchObject({ npm_config_store_dir: expect.stringMatching(/pnpm$/), NODE_USE_ENV_PROXY: '1' });
  const named = ({ sandbox }) => sandbox.network.allow.filter((host) => host.includes('example'));
  expect(named(setup)).toEqual(['npm.example.com:443', 'gradle.example.com:443']);
  expect(named(agent)).toEqual([]);
});
