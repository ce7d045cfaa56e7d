import { spawn } from 'node:child_process';
import { nightStatus } from '../client/watch.js';
import { isPageCurrent, PageWriter, pageFileOf } from '../report/page/file.js';
import { redactorOf } from './actions.js';
import { type Options, print, say } from './output.js';

/** Prints where the latest night's page is, and on a terminal opens it. It needs no service. */
export async function report(options: Options): Promise<void> {
  const repo = { repo: options.repo, env: process.env };
  const asOf = new Date();
  const record = await nightStatus(repo);
  const page = pageFileOf(record.log);
  if (!(await isPageCurrent(record.log))) {
    await new PageWriter(repo, await redactorOf(record)).write(record, asOf);
  }
  print(options, { page, log: record.log }, page);
  if (!options.json && process.stdout.isTTY) openInBrowser(page);
}

function openInBrowser(file: string): void {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  spawn(opener, [file], { detached: true, stdio: 'ignore' })
    .on('error', () => say(`Open that file in a browser: ${opener} is not installed.`))
    .unref();
}
