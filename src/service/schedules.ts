import type { Client, ScheduleHandle, ScheduleSpec } from '@temporalio/client';
import { calendarsOf } from '../domain/clock-changes.js';
import { Refusal } from '../domain/refusal.js';
import { readSchedule, type SavedSchedule, saveSchedule, scheduleIds } from '../home/schedules.js';

/** Where schedules live: a home's files, and its queue on a Temporal server. */
export interface Calendar {
  home: string;
  client: Client;
  queue: string;
}

/** Saves a schedule and gives it to Temporal, in place of any with its id. */
export async function putSchedule(calendar: Calendar, schedule: Omit<SavedSchedule, 'namespaceId'>): Promise<void> {
  const { home, client, queue } = calendar;
  const { id } = schedule;
  const handle = handleOf(calendar, id);
  const wanted = {
    spec: specOf(schedule),
    action: { type: 'startWorkflow' as const, workflowType: 'scheduledStart', taskQueue: queue },
    // A start that is too late runs too, only to say so. One that still waits for a worker is a day old by the next.
    policies: { catchupWindow: '23h', overlap: 'TERMINATE_OTHER' } as const,
  };
  // With no namespace named yet, the next worker finishes what a kill cuts off here.
  await saveSchedule(home, { ...schedule, namespaceId: '' });
  await client.schedule.create({ scheduleId: handle.scheduleId, ...wanted }).catch(async (error) => {
    if (error.name !== 'ScheduleAlreadyRunning') throw error;
    await handle.update(() => ({ ...wanted, state: {} }));
  });
  await saveSchedule(home, { ...schedule, namespaceId: await namespaceIdOf(client) });
}

/** Gives a new database, or another server, the schedules that the last one had, and each its next changes of the clocks. */
export async function restoreSchedules(calendar: Calendar): Promise<void> {
  for (const id of await scheduleIds(calendar.home)) {
    // `schedule list` shows a damaged one, with its repair.
    const schedule = await readSchedule(calendar.home, id).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
    if (!schedule) continue;
    if (schedule.namespaceId !== (await namespaceIdOf(calendar.client))) await putSchedule(calendar, schedule);
    else await renewSpec(handleOf(calendar, id), specOf(schedule)).catch(unlessMissing);
  }
}

/** Only for a schedule whose time the clocks jump over, and only when it lacks the last such day. */
async function renewSpec(handle: ScheduleHandle, spec: ScheduleSpec): Promise<void> {
  const lastYear = spec.calendars?.at(-1)?.year;
  if (lastYear === undefined) return;
  const { calendars = [] } = (await handle.describe()).spec;
  if (calendars.at(-1)?.year[0]?.start !== lastYear) await handle.update((previous) => ({ ...previous, spec }));
}

export function unlessMissing(error: Error): undefined {
  if (error.name !== 'ScheduleNotFoundError') throw error;
}

const specOf = (schedule: Omit<SavedSchedule, 'namespaceId'>): ScheduleSpec => ({
  calendars: calendarsOf(schedule),
  timezone: schedule.timeZone,
});

export const handleOf = ({ client, queue }: Calendar, id: string): ScheduleHandle =>
  client.schedule.getHandle(`${queue}-${id}`);

async function namespaceIdOf({ workflowService, options: { namespace } }: Client): Promise<string> {
  return (await workflowService.describeNamespace({ namespace })).namespaceInfo?.id ?? namespace;
}
