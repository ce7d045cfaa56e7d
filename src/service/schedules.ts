import type { Client, ScheduleHandle } from '@temporalio/client';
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
  const { id, at, days, timeZone } = schedule;
  const [hour, minute] = at.split(':').map(Number);
  const handle = handleOf(calendar, id);
  const wanted = {
    spec: { calendars: [{ hour, minute, dayOfWeek: days }], timezone: timeZone },
    action: { type: 'startWorkflow' as const, workflowType: 'scheduledStart', taskQueue: queue, args: [id] },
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

/** Gives a new database, or another server, the schedules that the last one had. */
export async function restoreSchedules(calendar: Calendar): Promise<void> {
  for (const id of await scheduleIds(calendar.home)) {
    const schedule = await readSchedule(calendar.home, id).catch(() => undefined);
    if (schedule && schedule.namespaceId !== (await namespaceIdOf(calendar.client)))
      await putSchedule(calendar, schedule);
  }
}

export const handleOf = ({ client, queue }: Calendar, id: string): ScheduleHandle =>
  client.schedule.getHandle(`${queue}-${id}`);

async function namespaceIdOf({ workflowService, options: { namespace } }: Client): Promise<string> {
  return (await workflowService.describeNamespace({ namespace })).namespaceInfo?.id ?? namespace;
}
