import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { nightNotice } from '../../src/report/notify/notice.js';
import { notify } from '../../src/report/notify/send.js';
import { startProxy } from '../support/http-proxy.js';
import { startReceiver } from '../support/receiver.js';
import { busyRecord, richRecord, sampleRecord } from '../support/record.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

const SECRET = 'q7Zk29xLm4Pv81Rt6Ws3';
const repo = makeRepo(undefined, { origin: false });
const profileWith = (settings, env) => ({
  ...repo.profile({ notify: settings }),
  home: tempDir(),
  env: { ...repo.env, SHOP_TOKEN: SECRET, ...env },
});
const notice = { title: 'Nightshift on 語: 1 done', body: '<!channel> @everyone [a](b) https://example.test/a_b' };

test('ntfy gets the title and the text, with its login, and without secrets or local paths', async () => {
  const { url, requests } = await startReceiver();
  const profile = profileWith({ ntfy: `${url.replace('//', '//me:p%40ss@')}/topic?priority=low` });
  expect(await notify(profile, { ...notice, body: `${SECRET} in ${repo.repo}/a\x1b[2J` })).toEqual([]);
  const [{ url: path, headers, body }] = requests;
  expect(Object.fromEntries(new URL(path, url).searchParams)).toEqual({ priority: 'low', title: notice.title });
  expect(headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  expect(body).toBe('[redacted] in [repo]/a');
});

test.each([
  [
    'Slack',
    '/services/T0/B0/x',
    { text: `${notice.title}\n&lt;!channel&gt; @everyone [a](b) https://example.test/a_b`, mrkdwn: false },
  ],
  [
    'Discord',
    '/api/webhooks/1/x',
    {
      content: `${notice.title}\n\\<!channel\\> @everyone \\[a\\](b) https://example.test/a_b`,
      allowed_mentions: { parse: [] },
    },
  ],
])('%s gets its own shape, in which text mentions nobody', async (_, path, message) => {
  const { url, requests } = await startReceiver();
  await notify(profileWith({ webhook: url + path }), notice);
  expect(requests[0].headers['content-type']).toBe('application/json');
  expect(JSON.parse(requests[0].body)).toMatchObject(message);
});

test('the desktop gets the text as arguments, and a missing program is named', async () => {
  const bin = tempDir();
  const program = '#!/bin/sh\nprintf "%s\\n" "$@" > "$OUT"\n';
  writeFiles(bin, { 'notify-send': program, osascript: program });
  const text = { title: '--help', body: '$(id) "x"' };
  expect(await notify(profileWith({ desktop: true }, { PATH: bin, OUT: join(bin, 'out') }), text)).toEqual([]);
  expect(readFileSync(join(bin, 'out'), 'utf8')).toMatch(/\n--\n--help\n\$\(id\) "x"\n$/);
  expect(await notify(profileWith({ desktop: true }, { PATH: tempDir() }), text)).toEqual([
    expect.stringMatching(/^The desktop notification failed: \S+ is not installed$/),
  ]);
});

test('a night is told of once, however many ask', async () => {
  const { url, requests } = await startReceiver();
  const profile = profileWith({ ntfy: url });
  await Promise.all([notify(profile, notice), notify(profile, notice)]);
  await notify(profile, notice);
  expect(requests).toHaveLength(1);
  await notify({ ...profile, nightId: 'next' }, notice);
  expect(requests).toHaveLength(2);
});

test('a state folder that cannot be written does not silence it', async () => {
  const { url, requests } = await startReceiver();
  expect(await notify({ ...profileWith({ ntfy: url }), home: join(repo.repo, 'README.md') }, notice)).toEqual([]);
  expect(requests).toHaveLength(1);
});

test.concurrent.each([
  ['a busy server is asked again', (nth) => (nth === 1 ? 503 : 200), 2, []],
  ['a refusal is not sent again', () => 403, 1, ['the server answered 403']],
  ['a redirect is not followed', () => 307, 1, ['the server answered 307']],
  ['a server that may have it is not asked again', () => undefined, 1, ['no answer within 5 s']],
])('%s', async (_, answer, count, causes) => {
  const [failing, working] = [await startReceiver(answer), await startReceiver()];
  const failures = await notify(profileWith({ ntfy: `${failing.url}/topic`, webhook: working.url }), notice);
  expect(failures).toEqual(causes.map((cause) => `The ntfy notification failed: ${cause}`));
  expect([failing.requests.length, working.requests.length]).toEqual([count, 1]);
});

test.concurrent('a server that is down is reported without its address', async () => {
  const { url, close } = await startReceiver();
  close();
  expect(await notify(profileWith({ webhook: `${url}/hook` }), notice)).toEqual([
    'The webhook notification failed: ECONNREFUSED',
  ]);
});

test('a notice has the counts, the first needs and what was rehearsed, or else the refusal and its repair', () => {
  const { title, body } = nightNotice(busyRecord());
  expect(title).toBe('Nightshift on ledger: 17 done, 2 blocked, 1 stopped');
  expect(body).toMatch(/^5 things need you:\nB1: .*and 2 more\nThese PRs merge.*pull\/101.*and 13 more\nCost/s);
  expect(nightNotice(richRecord()).body).toMatch(/Ended early by limits.usage.*Only reviews.*not been tried together/s);
  expect(nightNotice(sampleRecord({ refusal: { text: 'Setup failed.', repair: 'Run: npm ci' } }))).toEqual({
    title: 'Nightshift on ledger: the night could not start',
    body: 'Setup failed.\nRun: npm ci',
  });
});

test("a notice goes through the night's proxy, but for the hosts in NO_PROXY", async () => {
  const { url, requests } = await startReceiver();
  const proxy = await startProxy(url);
  const { host } = new URL(url);
  const env = { HTTPS_PROXY: proxy.address, http_proxy: `http://${proxy.address}` };
  await notify(profileWith({ webhook: `https://${host}/hook` }, { ...env, NO_PROXY: '127.0.0.1' }), notice);
  await notify(profileWith({ webhook: `https://${host}/hook` }, env), notice);
  expect(proxy.hosts).toEqual([host]);
  expect(await notify(profileWith({ ntfy: 'http://ntfy.invalid/topic' }, env), notice)).toEqual([]);
  expect(requests).toMatchObject([{ headers: { host: 'ntfy.invalid' } }]);
});
