import { Connection, isGrpcServiceError, ServiceError, type WorkflowStartOptions } from '@temporalio/client';
import { outageKeys } from '../agents/name.js';
import { flagsOf } from '../domain/night-flags.js';
import { rulesFor } from '../domain/rules.js';
import type { NightInput } from '../domain/scheduler-state.js';
import type { Agent } from '../domain/settings.js';
import { WORKFLOW_VERSION } from '../domain/task.js';
import { belongingOf } from '../git/team.js';
import type { Profile } from '../home/profile.js';
import type { Opening } from '../preflight/opening.js';
import { hasWork } from '../preflight/tonight.js';
import { type Memo, NIGHT_ATTRIBUTE, REPOSITORY_ATTRIBUTE, STATUS_ATTRIBUTE } from '../workflows/messages.js';
import type { Temporal } from './connect.js';

// From gRPC's status codes, and Temporal's IndexedValueType.
const [INVALID_ARGUMENT, ALREADY_EXISTS, PERMISSION_DENIED] = [3, 6, 7];
const KEYWORD = 2;

/** Starts a night's workflow. Its id is the lease, so this fails while another night runs. Gives its run id. */
export async function startNightWorkflow(
  temporal: Temporal,
  profile: Profile,
  opening: Opening,
  upgradedFrom?: string,
): Promise<string> {
  const { client, service } = temporal;
  const { repoId, nightId, settings, choices } = profile;
  const { origin, forge, record, tonight, clock } = opening;
  const [{ team }, searchable] = await Promise.all([belongingOf(profile), hasSearchAttributes(temporal)]);
  const input: NightInput = {
    night: { repoId, nightId },
    rules: rulesFor(settings, choices, clock),
    hasWork: record.planned || hasWork(tonight),
    hasPulls: origin.push && forge !== undefined,
    planAt: record.planned || tonight.items.length === 0 ? undefined : plannerBackAt(profile, opening),
    reopened: record.earlierIds !== undefined,
    upgradedFrom,
  };
  // Numbers that are measured on different machines cannot be compared.
  const takesGuests = origin.push && !flagsOf(record).noPush && !settings.objective;
  const invitation = takesGuests ? { team, ...origin.base } : undefined;
  const attributes = [
    { key: STATUS_ATTRIBUTE, value: 'running' },
    { key: NIGHT_ATTRIBUTE, value: nightId },
    { key: REPOSITORY_ATTRIBUTE, value: record.repository },
  ];
  const options = {
    workflowId: record.temporal.workflowId,
    taskQueue: service.queue,
    args: [input],
    workflowIdConflictPolicy: upgradedFrom ? 'TERMINATE_EXISTING' : 'FAIL',
    // A workflow task that dies with its worker is tried again after this long.
    workflowTaskTimeout: '3s',
    memo: { nightId, version: WORKFLOW_VERSION, ...(invitation && { invitation }) } satisfies Memo,
    typedSearchAttributes: searchable ? attributes : [],
    staticSummary: `Night in ${record.repository}`,
  } satisfies WorkflowStartOptions;
  return (await client.workflow.start('night', options)).firstExecutionRunId;
}

/** The embedded server gets them here. Another one has them if its owner has added them. */
async function hasSearchAttributes({ client, service }: Temporal): Promise<boolean> {
  const names = [STATUS_ATTRIBUTE, NIGHT_ATTRIBUTE, REPOSITORY_ATTRIBUTE].map(({ name }) => name);
  // A server may refuse to list its attributes, but not to search by them.
  const query = names.map((name) => `${name} = ''`).join(' AND ');
  if (await succeeds(client.workflow.count(query), INVALID_ARGUMENT, PERMISSION_DENIED)) return true;
  if (!service.ui || !(client.connection instanceof Connection)) return false;
  const searchAttributes = Object.fromEntries(names.map((name) => [name, KEYWORD]));
  await succeeds(
    client.connection.operatorService.addSearchAttributes({ namespace: service.namespace, searchAttributes }),
    ALREADY_EXISTS,
  );
  return true;
}

/** False if the call fails with one of these gRPC codes. */
async function succeeds(call: Promise<unknown>, ...codes: number[]): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    const cause = error instanceof ServiceError ? error.cause : error;
    if (isGrpcServiceError(cause) && codes.includes(cause.code)) return false;
    throw error;
  }
}

/** Where no task could run before the planner is back either, the plan is worth waiting for. */
function plannerBackAt({ settings: { agents } }: Profile, { outages }: Opening): number | undefined {
  const backAt = (agent: Agent): number => {
    const outage = outageKeys(agent)
      .map((key) => outages[key])
      .find(Boolean);
    return outage?.retryAt && !outage.repair ? Date.parse(outage.retryAt) : 0;
  };
  return agents.fallback ? undefined : Math.min(backAt(agents.implementer), backAt(agents.planner)) || undefined;
}
