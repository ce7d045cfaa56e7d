import { runRemoteWorker } from '../worker.js';
import { type Options, say } from './output.js';
import { showingPreflight } from './preflight.js';

export async function worker(options: Options & { parallel?: number }): Promise<void> {
  const request = { repo: options.repo, env: process.env, overrides: { parallel: options.parallel } };
  await runRemoteWorker(request, { ...showingPreflight(options), progress: say });
}
