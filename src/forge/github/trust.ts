import { z } from 'zod';
import type { GitHub } from './connect.js';
import { optional } from './errors.js';
import { sameName, userSchema } from './repository.js';
import { graphql } from './requests.js';

export type CanWrite = (login: string | undefined) => Promise<boolean>;

/** Whether someone is the user or has write access, asked once for each. Where GitHub will not say, it is a no. */
export function writers({ octokit, at, repo }: GitHub, onUnknown?: (login: string) => void): CanWrite {
  const answers = new Map<string, Promise<boolean>>();
  const ask = async (username: string): Promise<boolean> => {
    const response = await optional(octokit.repos.getCollaboratorPermissionLevel({ ...at, username }));
    if (!response) onUnknown?.(username);
    return z.object({ permission: z.enum(['admin', 'maintain', 'write']) }).safeParse(response?.data).success;
  };
  return async (login) => {
    if (!login) return false;
    if (sameName(login, repo.login)) return true;
    const answer = answers.get(login) ?? ask(login);
    answers.set(login, answer);
    return answer;
  };
}

const eventSchema = z.object({
  event: z.string(),
  actor: userSchema,
  created_at: z.string().optional(),
  label: z.object({ name: z.string() }).nullish(),
});

/** Whether a writer put the label on an issue after its last edit. Where that cannot be told, it is a no. */
export async function approvedByLabel(
  github: GitHub,
  issue: { number: number; updatedAt: string | undefined },
  label: string,
  canWrite: CanWrite,
): Promise<boolean> {
  const { octokit, at } = github;
  const listed = octokit.paginate(octokit.issues.listEvents, { ...at, issue_number: issue.number, per_page: 100 });
  const events = z.array(eventSchema).parse((await optional(listed)) ?? []);
  const labelling = events.findLast((entry) => entry.event === 'labeled' && sameName(entry.label?.name, label));
  if (!labelling || !(await canWrite(labelling.actor?.login))) return false;
  const approved = timeOf(labelling.created_at);
  for (const { event, actor, created_at } of events) {
    if (event === 'renamed' && !(timeOf(created_at) < approved) && !(await canWrite(actor?.login))) return false;
  }
  const edit = await lastEdit(github, issue.number);
  // Comments and labels move `updated_at` too, so it can only show that nothing has happened since.
  if (!edit) return timeOf(issue.updatedAt) <= approved;
  return edit.lastEditedAt === null || timeOf(edit.lastEditedAt) < approved;
}

const LAST_EDIT = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { issue(number: $number) { lastEditedAt } }
}`;
const editSchema = z.object({ lastEditedAt: z.string().nullable() });
const answerSchema = z.object({ repository: z.object({ issue: editSchema }) });

/** REST does not say when a body was edited. */
async function lastEdit(github: GitHub, number: number): Promise<z.infer<typeof editSchema> | undefined> {
  const answer = await optional(graphql(github, LAST_EDIT, { ...github.at, number }, z.unknown()));
  return answerSchema.safeParse(answer).data?.repository.issue;
}

/** Not a number when the time is missing, so that every comparison with it fails. */
const timeOf = (time: string | undefined): number => Date.parse(time ?? '');
