import type { Client } from '@temporalio/client';
import { z } from 'zod';
import { agentKey } from '../agents/name.js';
import { rulesFor } from '../domain/rules.js';
import type { Agent } from '../domain/settings.js';
import { WORKFLOW_VERSION } from '../domain/task.js';
import { belongingOf } from '../git/team.js';
import type { Profile } from '../home/profile.js';
import type { Opening } from '../preflight/opening.js';
import { hasWork } from '../preflight/tonight.js';
import type { NightInput } from '../workflows/night.js';

export const memoSchema = z.object({
  nightId: z.string(),
  version: z.number(),
  /** What another machine's worker needs to join. Absent where commits cannot pass through origin. */
  invitation: z.object({ team: z.string(), branch: z.string(), commit: z.string() }).optional(),
});
export type Memo = z.infer<typeof memoSchema>;

interface Launch {
  client: Client;
  queue: string;
  profile: Profile;
  opening: Opening;
  requests?: NightInput['requests'];
  /** Takes the place of the same night's workflow of another version. */
  replace?: boolean;
}

/** Starts a night's workflow. Its id is the lease, so this fails while another night runs. */
export async function startNightWorkflow({
  client,
  queue,
  profile,
  opening,
  requests,
  replace,
}: Launch): Promise<void> {
  const { repoId, nightId, settings, choices } = profile;
  const { origin, github, record, tonight, clock } = opening;
  const { team } = await belongingOf(profile);
  const input: NightInput = {
    night: { repoId, nightId },
    rules: rulesFor(settings, choices, clock),
    hasWork: record.planned || hasWork(tonight),
    hasPulls: origin.push && github !== undefined,
    planAt: record.planned || tonight.items.length === 0 ? undefined : plannerBackAt(profile, opening),
    requests,
  };
  // Numbers that are measured on different machines cannot be compared.
  const invitation = origin.push && !settings.objective ? { team, ...origin.base } : undefined;
  await client.workflow.start('night', {
    workflowId: record.temporal.workflowId,
    taskQueue: queue,
    args: [input],
    workflowIdConflictPolicy: replace ? 'TERMINATE_EXISTING' : 'FAIL',
    // A workflow task that dies with its worker is tried again after this long.
    workflowTaskTimeout: '3s',
    memo: { nightId, version: WORKFLOW_VERSION, ...(invitation && { invitation }) } satisfies Memo,
    staticSummary: `Night in ${record.repository}`,
  });
}

/** Where no task could run before the planner is back either, the plan is worth waiting for. */
function plannerBackAt({ settings: { agents } }: Profile, { outages }: Opening): number | undefined {
  const backAt = (agent: Agent): number => {
    const outage = outages[agentKey(agent)];
    return outage?.retryAt && !outage.repair ? Date.parse(outage.retryAt) : 0;
  };
  return agents.fallback ? undefined : Math.min(backAt(agents.implementer), backAt(agents.planner)) || undefined;
}
