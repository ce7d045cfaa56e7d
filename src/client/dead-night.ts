import { writeFile } from 'atomically';
import { closingEvents } from '../domain/endings.js';
import { isOpen, type NightRecord } from '../domain/record.js';
import { taskWorkflowId } from '../domain/task.js';
import { type Checkout, worktreesFolderOf } from '../home/checkouts.js';
import { removeCheckouts } from '../home/remove.js';
import { placesOf, runnerOf } from '../home/running-nights.js';
import { endJobs } from '../jobs/end.js';
import { runsFor, terminate } from '../night/temporal.js';
import { applyStoredEvents } from '../record/event-file.js';
import { applyBatch } from '../record/reducer.js';
import { readRecords, reloadRecord, saveRecord } from '../record/store.js';
import { renderLog } from '../report/log.js';
import type { Temporal } from '../service/connect.js';

/** Closes each night that its record calls open and that nothing runs. Its worktrees stay, for the next night. */
export async function closeDeadNights(checkout: Checkout, home: string, temporal: Temporal): Promise<void> {
  for (const record of (await readRecords(checkout)).filter(isOpen)) {
    const runner = await runnerOf(checkout, record, home);
    if (runner.is === 'original') await closeRecord(checkout, record, 'being copied: it goes on in the original');
    if (runner.is !== 'nobody' || !(await endWorkflows(record, home, temporal))) continue;
    // It may have closed itself meanwhile.
    const latest = await reloadRecord(checkout, record);
    for (const place of await placesOf(record.home ?? home, record.id)) {
      await endJobs(place, '');
      await removeCheckouts({ ...place, worktrees: await worktreesFolderOf(checkout) });
      await applyStoredEvents(place, latest);
    }
    await closeRecord(checkout, latest, 'the loss of its service');
  }
}

/** False for a night that runs with a state folder that we cannot see, as from a container. */
async function endWorkflows(record: NightRecord, home: string, { client }: Temporal): Promise<boolean> {
  const [{ workflowId }, nightId] = [record.temporal, record.id];
  if ((record.home ?? home) !== home && (await runsFor(client, workflowId, nightId))) return false;
  for (const id of [workflowId, ...record.tasks.map(({ slug }) => taskWorkflowId(workflowId, slug))])
    if (await runsFor(client, id, nightId)) await terminate(client, id, "The night's local files are gone.");
  return true;
}

async function closeRecord(checkout: Checkout, record: NightRecord, endedBy: string): Promise<void> {
  const at = new Date().toISOString();
  const events = isOpen(record) ? closingEvents(record, { status: 'stopped', endedBy }, at) : [];
  applyBatch(record, { sender: 'closed', batch: 1, events: events.map((event) => ({ ...event, at })) });
  await writeFile(record.log, renderLog(record));
  await saveRecord(checkout, record);
}
