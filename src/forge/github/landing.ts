import { z } from 'zod';
import type { GitHub } from './connect.js';
import { refusedWith } from './errors.js';
import type { LivePull } from './live-pull.js';
import type { Method } from './merge-rules.js';
import { graphql } from './requests.js';

// What only the user's own commands may do to a PR. No workflow or activity imports this file.

export async function retarget({ octokit, at }: GitHub, number: number, base: string): Promise<void> {
  await octokit.pulls.update({ ...at, pull_number: number, base });
}

export async function closePull({ octokit, at }: GitHub, number: number): Promise<void> {
  await octokit.pulls.update({ ...at, pull_number: number, state: 'closed' });
}

/** GitHub refuses when the branch is no longer at `sha`. */
export async function mergePull({ octokit, at }: GitHub, pull: LivePull, sha: string, method: Method): Promise<void> {
  // Left to itself, GitHub would squash a PR of one commit under that commit's subject.
  const subject = method === 'squash' && { commit_title: `${pull.title} (#${pull.number})` };
  await octokit.pulls.merge({ ...at, pull_number: pull.number, sha, merge_method: method, ...subject });
}

const READY = `mutation ($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }`;
const DRAFT = `mutation ($id: ID!) { convertPullRequestToDraft(input: { pullRequestId: $id }) { clientMutationId } }`;
const ENQUEUE = `mutation ($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { clientMutationId }
}`;
const QUEUE = `query ($id: ID!) { node(id: $id) { ... on PullRequest {
  merged isMergeQueueEnabled isInMergeQueue repository { viewerDefaultMergeMethod }
} } }`;

export async function markReady(github: GitHub, pull: LivePull): Promise<void> {
  await graphql(github, READY, { id: pull.node_id }, z.unknown());
}

export async function markDraft(github: GitHub, pull: LivePull): Promise<void> {
  await graphql(github, DRAFT, { id: pull.node_id }, z.unknown());
}

export async function enqueue(github: GitHub, pull: LivePull): Promise<void> {
  await graphql(github, ENQUEUE, { id: pull.node_id, head: pull.head.sha }, z.unknown());
}

const queueSchema = z.object({
  merged: z.boolean(),
  isMergeQueueEnabled: z.boolean(),
  isInMergeQueue: z.boolean(),
  repository: z.object({ viewerDefaultMergeMethod: z.string() }),
});

/** Nothing on a server too old to have merge queues, which refuses the question. */
export async function readQueue(github: GitHub, pull: LivePull): Promise<z.infer<typeof queueSchema> | undefined> {
  try {
    return (await graphql(github, QUEUE, { id: pull.node_id }, z.object({ node: queueSchema }))).node;
  } catch (error) {
    if (refusedWith(error, 404, 422)) return undefined;
    throw error;
  }
}
