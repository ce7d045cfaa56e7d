import { z } from 'zod';
import type { GitHub } from './connect.js';
import { optional, unlessMissing } from './errors.js';
import { sameName, userSchema } from './repository.js';

const issueSchema = z.object({
  number: z.number(),
  node_id: z.string().optional(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string().default('open'),
  user: userSchema,
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).default([]),
  assignee: userSchema,
  assignees: z.array(userSchema).nullish(),
  comments: z.number().optional(),
  updated_at: z.string().optional(),
  repository_url: z.string().optional(),
  pull_request: z.unknown().optional(),
  issue_dependencies_summary: z.object({ total_blocked_by: z.number().optional() }).nullish(),
});
export type Issue = z.infer<typeof issueSchema>;

/** The open issues that carry the label or are assigned to the user, oldest first. Nothing here is trusted yet. */
export async function listIssues({ octokit, at, repo }: GitHub, label: string): Promise<Issue[]> {
  const filters = [{ labels: label }, ...(repo.login ? [{ assignee: repo.login }] : [])];
  const lists = await Promise.all(
    filters.map((filter) =>
      octokit.paginate(octokit.issues.listForRepo, { ...at, ...filter, state: 'open', per_page: 100 }),
    ),
  );
  const assigned = ({ assignee, assignees }: Issue): boolean =>
    [assignee, ...(assignees ?? [])].some((user) => sameName(user?.login, repo.login));
  const issues = z
    .array(issueSchema)
    .parse(lists.flat())
    .filter((issue) => issue.state === 'open' && !issue.pull_request && (hasLabel(issue, label) || assigned(issue)));
  return [...new Map(issues.map((issue) => [issue.number, issue])).values()].sort((a, b) => a.number - b.number);
}

export const hasLabel = ({ labels }: Issue, label: string): boolean => labels.some((name) => sameName(name, label));

/** The open issues that block this one. */
export async function listBlockers(github: GitHub, issue: Issue): Promise<{ number: number; elsewhere: boolean }[]> {
  if (issue.issue_dependencies_summary?.total_blocked_by === 0) return [];
  const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by';
  const listed = github.octokit.paginate(route, { ...github.at, issue_number: issue.number, per_page: 100 });
  return z
    .array(issueSchema.pick({ number: true, state: true, repository_url: true }))
    .parse((await unlessMissing(listed)) ?? [])
    .filter(({ state }) => state === 'open')
    .map(({ number, repository_url: home }) => ({
      number,
      elsewhere: Boolean(home && issue.repository_url && !sameName(home, issue.repository_url)),
    }));
}

const commentSchema = z.object({ id: z.number(), body: z.string().default(''), user: userSchema });
export type IssueComment = z.infer<typeof commentSchema>;

export async function listComments({ octokit, at }: GitHub, number: number): Promise<IssueComment[]> {
  const listed = octokit.paginate(octokit.issues.listComments, { ...at, issue_number: number, per_page: 100 });
  return z.array(commentSchema).parse((await unlessMissing(listed)) ?? []);
}

/** Whether an issue, or a PR, is known to be closed. */
export async function isClosed({ octokit, at }: GitHub, number: number): Promise<boolean> {
  return (await optional(octokit.issues.get({ ...at, issue_number: number })))?.data.state === 'closed';
}
