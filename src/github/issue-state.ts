import type { GitHub } from './connect.js';
import { optional } from './errors.js';

/** Whether an issue, or a PR, is known to be closed. */
export async function isClosed({ octokit, at }: GitHub, number: number): Promise<boolean> {
  return (await optional(octokit.issues.get({ ...at, issue_number: number })))?.data.state === 'closed';
}
