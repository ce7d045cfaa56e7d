import { unescape as decode } from 'node:querystring';
import { execa } from 'execa';
import { fetchThrough, proxyOf, rootCause } from '../../home/fetch.js';
import type { Env } from '../../home/paths.js';

export interface Notice {
  title: string;
  body: string;
}

export interface Failure {
  /** Never holds the address. */
  cause: string;
  /** The notice certainly did not arrive, and may if it is sent again. */
  again?: boolean;
}

const TIMEOUT_MS = 5000;
const UNREACHED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

export function toNtfy(env: Env, address: string, { title, body }: Notice): Promise<Failure | undefined> {
  const url = new URL(address);
  // A header could not hold a title in any script.
  url.searchParams.set('title', title);
  return post(env, url, 'text/plain; charset=utf-8', body);
}

/** Discord's shape for a Discord address, and otherwise Slack's, which most chat servers take. */
export function toWebhook(env: Env, address: string, { title, body }: Notice): Promise<Failure | undefined> {
  const url = new URL(address);
  const text = `${title}\n${body}`;
  const message = /^\/api\/(v\d+\/)?webhooks\/\d+\/[^/]+\/?$/.test(url.pathname)
    ? { content: escapeDiscord(text).slice(0, 2000), allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS }
    : { text: escapeEntities(text), mrkdwn: false, unfurl_links: false };
  return post(env, url, 'application/json', JSON.stringify(message));
}

export async function toDesktop(env: Env, { title, body }: Notice): Promise<Failure | undefined> {
  const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
  const [program, args] =
    process.platform === 'darwin'
      ? ['osascript', [...script.flatMap((line) => ['-e', line]), '--', title, body]]
      : // notify-send reads backslash escapes in a body, and the desktop reads markup.
        ['notify-send', ['--app-name=Nightshift', '--', title, escapeEntities(body).replaceAll('\\', '\\\\')]];
  const run = await execa(program, args, {
    env,
    extendEnv: false,
    stdin: 'ignore',
    timeout: TIMEOUT_MS,
    reject: false,
  });
  if (!run.failed) return undefined;
  return {
    cause: run.code === 'ENOENT' ? `${program} is not installed` : `${program} failed: ${run.stderr || 'no answer'}`,
  };
}

const SUPPRESS_EMBEDS = 4;

async function post(env: Env, url: URL, type: string, body: string): Promise<Failure | undefined> {
  // fetch refuses an address with a login in it.
  const login = (url.username || url.password) && `${decode(url.username)}:${decode(url.password)}`;
  Object.assign(url, { username: '', password: '' });
  const headers = {
    'content-type': type,
    ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
  };
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetchThrough(proxyOf(env))(url, {
      method: 'POST',
      headers,
      body,
      signal,
      redirect: 'manual',
    });
    await response.body?.cancel();
    if (response.ok) return undefined;
    return { cause: `the server answered ${response.status}`, again: [429, 503].includes(response.status) };
  } catch (error) {
    const { name, code = '', message } = rootCause(error) as NodeJS.ErrnoException;
    if (name === 'TimeoutError') return { cause: `no answer within ${TIMEOUT_MS / 1000} s` };
    // The message of a system error holds the address. A proxy's refusal is told by its message alone.
    return { cause: code && name !== 'AbortError' ? code : message, again: UNREACHED.test(code) };
  }
}

const escapeEntities = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** A backslash would break a link, so plain addresses stay as they are. */
const escapeDiscord = (text: string): string =>
  text.replace(/https?:\/\/[\w.:/-]+|[\\*_~`|<>[\]#]/g, (found) => (found.length > 1 ? found : `\\${found}`));
