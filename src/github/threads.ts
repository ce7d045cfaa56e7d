import { z } from 'zod';
import type { Thread } from '../domain/errand.js';
import type { GitHub } from './connect.js';
import { graphql } from './graphql.js';
import { byWriters, haveReplied, REMARK, remarksSchema, replyBody } from './remarks.js';
import { listOpenReviews, replyToReview } from './reviews.js';
import { writers } from './trust.js';

const COMMENTS = `fragment Comments on PullRequestReviewThread {
  comments(last: 100) { nodes { state ${REMARK} } }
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

const commentsSchema = z.object({ comments: remarksSchema });
const line = z.number().nullable();
const reviewThreads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(
    commentsSchema.extend({ id: z.string(), isResolved: z.boolean(), path: z.string(), line, originalLine: line }),
  ),
});
const threadsSchema = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads }) }) });

/** What awaits our answer on a PR: each unresolved thread where a writer has the last word, and its reviews' summaries. */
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
      const said = await byWriters(comments.nodes, canWrite);
      const last = said.findLast(({ answers }) => !answers)?.id;
      if (!last || said.some(({ answers }) => answers === last)) continue;
      const shown = said.map(({ by, body }) => ({ by, body }));
      open.push({ id, last, path, line: line ?? originalLine ?? undefined, comments: shown });
    }
    ({ endCursor: after, hasNextPage: more } = pageInfo);
  }
  // The threads are worth taking up even if the summaries cannot be read.
  return [...open, ...(await listOpenReviews(github, number, canWrite).catch(() => []))];
}

/** Answers a thread or a summary once. */
export async function replyInThread(
  github: GitHub,
  { id, last }: Pick<Thread, 'id' | 'last'>,
  text: string,
): Promise<void> {
  if (id === last) return replyToReview(github, id, text);
  const { node } = await graphql(github, THREAD, { id }, z.object({ node: commentsSchema }));
  // A reply joins the user's unsubmitted review, if they have one, so an unsubmitted one counts too.
  if (haveReplied(node.comments.nodes, last)) return;
  await graphql(github, REPLY, { id, body: replyBody(last, text) }, z.unknown());
}
