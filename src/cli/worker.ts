import { pathToFileURL } from 'node:url';
import { Refusal } from '../domain/refusal.js';
import { packageFile } from '../home/paths.js';
import { type Options, say } from './output.js';
import { showingPreflight } from './preflight.js';

export async function worker(options: Options & { parallel?: number }): Promise<void> {
  // A program of its own, which shares one copy of the SDK with Temporal's worker package.
  const { runGuest }: typeof import('../guest.js') = await import(pathToFileURL(packageFile('dist', 'guest.js')).href);
  const request = { repo: options.repo, env: process.env, overrides: { parallel: options.parallel } };
  const { text, repair } = await runGuest(request, { ...showingPreflight(options), progress: say });
  throw new Refusal(text, repair);
}
