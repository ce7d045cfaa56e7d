import { type Verdict, warn } from '../domain/verdict.js';
import type { GitHub } from '../github/connect.js';
import { GitHubUnavailable, refusedWith } from '../github/errors.js';
import { listNightPulls, type NightPull } from '../github/pulls.js';

/** GitHub's answer, or why it gives none for now. */
export async function unlessAway<T>(request: Promise<T>): Promise<{ value?: T; away?: string }> {
  try {
    return { value: await request };
  } catch (error) {
    if (!(error instanceof GitHubUnavailable)) throw error;
    return { away: error.message };
  }
}

/** The PRs of earlier nights. A token that may not list them cannot open a second one either. */
export async function readPulls(github?: GitHub): Promise<{ pulls: NightPull[]; away?: string; verdicts: Verdict[] }> {
  try {
    const { value = [], away } = github ? await unlessAway(listNightPulls(github)) : {};
    return { pulls: value, away, verdicts: [] };
  } catch (error) {
    if (!refusedWith(error, 403, 404)) throw error;
    return { pulls: [], verdicts: [warn(`No PR could be read. ${error.message}`, error.repair)] };
  }
}
