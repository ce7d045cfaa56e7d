import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/refusal.js';
import { nightDir } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import { createRedactor, type Redactor } from '../../secrets/redact.js';
import { clip, oneLine, plain } from '../text.js';
import { type Failure, type Notice, toDesktop, toNtfy, toWebhook } from './channels.js';

const PAUSES_MS = [1000, 3000];

/**
 * Sends a notice to each configured channel, once for this night, whatever process asks.
 * It never throws: it gives one line for each channel that failed.
 */
export async function notify(
  profile: Profile,
  { title, body }: Notice,
  redactor: Redactor = createRedactor(profile),
): Promise<string[]> {
  const { ntfy, webhook, desktop } = profile.settings.notify;
  // ntfy turns a message over 4,096 bytes into a file.
  const notice = {
    title: clip(oneLine(redactor.published(title)), 150),
    body: clip(plain(redactor.published(body)), 1300),
  };
  const channels = {
    ntfy: ntfy && (() => toNtfy(profile.env, ntfy, notice)),
    webhook: webhook && (() => toWebhook(profile.env, webhook, notice)),
    desktop: desktop && (() => toDesktop(profile.env, notice)),
  };
  const failures = Object.entries(channels).map(async ([name, send]) => {
    if (!send) return [];
    const cause = await once(join(nightDir(profile), `told-${name}`), send).catch(messageOf);
    return cause ? [redactor.text(`The ${name} notification failed: ${cause}`)] : [];
  });
  return (await Promise.all(failures)).flat();
}

/** The mark is there only while the notice may have arrived, so that a crash in a pause does not lose it. */
async function once(mark: string, send: () => Promise<Failure | undefined>): Promise<string | undefined> {
  for (let tries = 0; await claim(mark); tries++) {
    const failure = await send();
    if (!failure?.again || tries === PAUSES_MS.length) return failure?.cause;
    await rm(mark, { force: true });
    await sleep(PAUSES_MS[tries]);
  }
  return undefined;
}

/** A full disk is no reason to keep silent, so only a mark that exists stops a notice. */
const claim = (mark: string): Promise<boolean> =>
  mkdir(dirname(mark), { recursive: true, mode: 0o700 })
    .then(() => writeFile(mark, '', { flag: 'wx' }))
    .then(
      () => true,
      (error: NodeJS.ErrnoException) => error.code !== 'EEXIST',
    );
