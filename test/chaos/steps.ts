import { taskWorkflowId } from '../../src/domain/task.js';
import { connectClient } from '../../src/service/connect.js';
import { ensureService } from '../../src/service/ensure.js';

/** When each step of a night was scheduled and when it ended, from Temporal's own histories. */
export async function stepsOf({ env, record }) {
  const client = await connectClient(await ensureService(env), env);
  const { workflowId } = record.temporal;
  const ids = [workflowId, ...record.tasks.map(({ slug }) => taskWorkflowId(workflowId, slug))];
  const steps = [];
  try {
    await client.workflow.getHandle(workflowId).result();
    for (const id of ids) steps.push(...stepsIn((await client.workflow.getHandle(id).fetchHistory()).events));
  } finally {
    await client.connection.close();
  }
  return steps;
}

function stepsIn(events) {
  const steps = new Map();
  for (const event of events) {
    const at = Number(event.eventTime.seconds) * 1000 + event.eventTime.nanos / 1e6;
    const scheduled = event.activityTaskScheduledEventAttributes;
    if (scheduled) steps.set(String(event.eventId), { name: nameOf(scheduled), from: at, to: at });
    const ended = event.activityTaskCompletedEventAttributes ?? event.activityTaskFailedEventAttributes;
    if (ended) steps.get(String(ended.scheduledEventId)).to = at;
  }
  return [...steps.values()];
}

function nameOf({ activityType: { name }, input }) {
  if (name !== 'askAgent') return name;
  const { step, reason } = JSON.parse(Buffer.from(input.payloads[1].data)).order;
  return `agent: ${step}${reason ? ` (${reason})` : ''}`;
}

/** A table of how many kills fell in each step. Tasks run side by side, so one kill can fall in several. */
export function tally(nights) {
  const counts = new Map();
  const count = (name, by = 1) => counts.set(name, (counts.get(name) ?? 0) + by);
  for (const { kills, steps } of nights) {
    for (const { name } of steps) count(`in ${name}`, 0);
    for (const { victim, at, between } of kills) {
      count(`of ${victim}`);
      if (between) count(`before the answer to ${between}`);
      const names = new Set(steps.filter(({ from, to }) => from <= at && at <= to).map(({ name }) => `in ${name}`));
      const other = at < Math.min(...steps.map(({ from }) => from)) ? 'in preflight' : 'between steps';
      for (const name of names.size > 0 ? names : [other]) count(name);
    }
  }
  return [...counts].sort().map(([name, kills]) => `${String(kills).padStart(5)}  ${name}`);
}
