import { spawn } from 'node:child_process';
import { nightStatus } from '../client/find-night.js';
import { isPageCurrent, PageWriter, pageFileOf } from '../report/page/file.js';
import { redactorOf } from './actions.js';
import { type Options, print, say } from './output.js';

/** Prints where the latest night's page is, and on a terminal opens it. It needs no service. */
export async function report(options: Options): Promise<void> {
  const files = await refreshPage(options);
  print(options, files, files.page);
  if (!options.json && process.stdout.isTTY) openInBrowser(files.page);
}

/** Draws the latest night's page again if its record is newer. */
export async function refreshPage(options: Options): Promise<{ page: string; log: string }> {
  const repo = { repo: options.repo, env: process.env };
  const asOf = new Date();
  const record = await nightStatus(repo);
  if (!(await isPageCurrent(record.log))) await new PageWriter(repo, await redactorOf(record)).write(record, asOf);
  return { page: pageFileOf(record.log), log: record.log };
}

function openInBrowser(file: string): void {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  spawn(opener, [file], { detached: true, stdio: 'ignore' })
    .on('error', () => say(`Open that file in a browser: ${opener} is not installed.`))
    .unref();
}
