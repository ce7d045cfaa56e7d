import { z } from 'zod';
import type { GitHub } from './connect.js';
import { fitBody } from './fit.js';
import { graphql } from './graphql.js';
import { type CanWrite, writers } from './trust.js';

/** An unresolved review thread in which a writer has the last word. */
export interface Thread {
  id: string;
  /** The comment that a reply answers. */
  last: string;
  path: string;
  line?: number;
  /** Only what writers said, and our earlier replies, oldest first. */
  comments: { by: string; body: string; ours: boolean }[];
}

const COMMENTS = `fragment Comments on PullRequestReviewThread {
  comments(last: 100) { nodes { id body state viewerDidAuthor author { __typename login } } }
}`;
const THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 50, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved path line originalLine ...Comments }
    }
  } }
} ${COMMENTS}`;
const THREAD = `query ($id: ID!) { node(id: $id) { ...Comments } } ${COMMENTS}`;
const REPLY = `mutation ($id: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: $body }) { clientMutationId }
}`;

const commentSchema = z.object({
  id: z.string(),
  body: z.string(),
  state: z.string(),
  viewerDidAuthor: z.boolean(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
});
const commentsSchema = z.object({ comments: z.object({ nodes: z.array(commentSchema) }) });
const line = z.number().nullable();
const reviewThreads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(
    commentsSchema.extend({ id: z.string(), isResolved: z.boolean(), path: z.string(), line, originalLine: line }),
  ),
});
const threadsSchema = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads }) }) });

const MARKER = /^<!-- nightshift:reply (\S+) -->\s*/;

/** The threads of a PR that await our answer. */
export async function listOpenThreads(github: GitHub, number: number): Promise<Thread[]> {
  const canWrite = writers(github);
  const open: Thread[] = [];
  for (let after: string | null = null, more = true; more; ) {
    const answer: z.infer<typeof threadsSchema> = await graphql(
      github,
      THREADS,
      { ...github.at, number, after },
      threadsSchema,
    );
    const { nodes, pageInfo } = answer.repository.pullRequest.reviewThreads;
    for (const { id, path, line, originalLine, comments } of nodes.filter(({ isResolved }) => !isResolved)) {
      const said = await trusted(comments.nodes, canWrite);
      const last = said.findLast(({ answers }) => !answers)?.id;
      if (!last || said.some(({ answers }) => answers === last)) continue;
      const shown = said.map(({ by, body, answers }) => ({ by, body, ours: answers !== undefined }));
      open.push({ id, last, path, line: line ?? originalLine ?? undefined, comments: shown });
    }
    ({ endCursor: after, hasNextPage: more } = pageInfo);
  }
  return open;
}

/** Answers a thread once. The reply names the comment that it answers, so one written meanwhile still awaits its own. */
export async function replyInThread(
  github: GitHub,
  { id, last }: Pick<Thread, 'id' | 'last'>,
  text: string,
): Promise<void> {
  const { node } = await graphql(github, THREAD, { id }, z.object({ node: commentsSchema }));
  // A reply joins the user's unsubmitted review, if they have one, so an unsubmitted one counts too.
  if (node.comments.nodes.some((each) => each.viewerDidAuthor && MARKER.exec(each.body)?.[1] === last)) return;
  await graphql(github, REPLY, { id, body: fitBody(`<!-- nightshift:reply ${last} -->\n\n${text}`) }, z.unknown());
}

// The token is often the user's own, so only the marker tells our comments from theirs.
async function trusted(comments: z.infer<typeof commentSchema>[], canWrite: CanWrite) {
  const kept = [];
  for (const { id, body, state, author, viewerDidAuthor } of comments) {
    const answers = MARKER.exec(body)?.[1];
    // Here a bot's login has no [bot], and may be a person's too.
    const mayWrite = viewerDidAuthor || (author?.__typename === 'User' && (await canWrite(author.login)));
    if (mayWrite && (answers || state !== 'PENDING'))
      kept.push({ id, by: author?.login ?? '', body: body.replace(MARKER, ''), answers });
  }
  return kept;
}
