import { z } from 'zod';
import type { Thread } from '../domain/errand.js';
import type { GitHub } from './connect.js';
import { graphql } from './graphql.js';
import { byWriters, haveReplied, REMARK, remarksSchema, replyBody } from './remarks.js';
import type { CanWrite } from './trust.js';

const REVIEWS = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    author { login }
    reviews(last: 100) { nodes { state ${REMARK} } }
    comments(last: 100) { nodes { ${REMARK} } }
  } }
}`;
const REVIEW = `query ($id: ID!) { node(id: $id) { ... on PullRequestReview {
  url pullRequest { id comments(last: 100) { nodes { ${REMARK} } } }
} } }`;
const COMMENT = `mutation ($id: ID!, $body: String!) {
  addComment(input: { subjectId: $id, body: $body }) { clientMutationId }
}`;

const pullRequest = z.object({
  author: z.object({ login: z.string() }).nullable(),
  reviews: remarksSchema,
  comments: remarksSchema,
});
const reviewsSchema = z.object({ repository: z.object({ pullRequest }) });
const reviewSchema = z.object({
  node: z.object({ url: z.string(), pullRequest: z.object({ id: z.string(), comments: remarksSchema }) }),
});

/** The summaries of writers' reviews that ask for changes, until they are answered, dismissed or followed by an approval. */
export async function listOpenReviews(github: GitHub, number: number, canWrite: CanWrite): Promise<Thread[]> {
  const answer = await graphql(github, REVIEWS, { ...github.at, number }, reviewsSchema);
  const { author, reviews, comments } = answer.repository.pullRequest;
  const answered = new Set((await byWriters(comments.nodes, canWrite)).map(({ answers }) => answers));
  const all = await byWriters(reviews.nodes, canWrite);
  return all.flatMap(({ id, state, by, body }, at) => {
    // GitHub lets a PR's author, who is usually the user, submit a review only as a comment.
    const asks = state === 'CHANGES_REQUESTED' || (state === 'COMMENTED' && by === author?.login);
    const withdrawn = all.slice(at).some((later) => later.by === by && later.state === 'APPROVED');
    return asks && body.trim() && !withdrawn && !answered.has(id) ? { id, last: id, comments: [{ by, body }] } : [];
  });
}

/** Answers a summary once. It has no thread, so the reply goes in the PR's conversation. */
export async function replyToReview(github: GitHub, id: string, text: string): Promise<void> {
  const { url, pullRequest } = (await graphql(github, REVIEW, { id }, reviewSchema)).node;
  if (haveReplied(pullRequest.comments.nodes, id)) return;
  const body = replyBody(id, `In answer to [this review](${url}):\n\n${text}`);
  await graphql(github, COMMENT, { id: pullRequest.id, body }, z.unknown());
}
