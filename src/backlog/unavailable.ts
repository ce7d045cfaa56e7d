import { type Verdict, warn } from '../domain/verdict.js';
import type { GitHub } from '../forge/github/connect.js';
import { GitHubUnavailable, refusedWith } from '../forge/github/errors.js';
import { listNightPulls, type NightPull } from '../forge/github/pulls.js';

/** GitHub's answer, or why it gives none for now. */
export async function unlessUnavailable<T>(request: Promise<T>): Promise<{ value?: T; unavailable?: string }> {
  try {
    return { value: await request };
  } catch (error) {
    if (!(error instanceof GitHubUnavailable)) throw error;
    return { unavailable: error.message };
  }
}

/** The PRs of earlier nights. A token that may not list them cannot open a second one either. */
export async function readPulls(
  github?: GitHub,
): Promise<{ pulls: NightPull[]; unavailable?: string; verdicts: Verdict[] }> {
  try {
    const { value = [], unavailable } = github ? await unlessUnavailable(listNightPulls(github)) : {};
    return { pulls: value, unavailable, verdicts: [] };
  } catch (error) {
    if (!refusedWith(error, 403, 404)) throw error;
    return { pulls: [], verdicts: [warn(`No PR could be read. ${error.message}`, error.repair)] };
  }
}
