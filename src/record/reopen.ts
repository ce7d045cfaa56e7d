import type { NightRecord } from '../domain/record.js';
import { distinctBases } from '../domain/record.js';
import { applyBatch } from './reducer.js';

/** A finished record, open again under a new preflight's id and setup. Its tasks, entries and their ids stay. */
export function reopened(earlier: NightRecord, fresh: NightRecord): NightRecord {
  const { cost, billed, tokens } = earlier;
  const record: NightRecord = {
    ...earlier,
    ...{ status: 'running', endedBy: undefined, finished: undefined, refusal: undefined, underWay: undefined },
    id: fresh.id,
    earlierIds: [...(earlier.earlierIds ?? []), earlier.id],
    agents: fresh.agents,
    setup: fresh.setup,
    earlierBases: distinctBases([...(earlier.earlierBases ?? []), earlier.setup.base]),
    spentBefore: { cost, billed },
    cost: cost + fresh.cost,
    estimated: (earlier.estimated ?? 0) + (fresh.estimated ?? 0) || undefined,
    billed: billed + fresh.billed,
    tokens: tokens + fresh.tokens,
    // Senders' names are unique only within one opening.
    lastBatch: {},
    lastId: { ...earlier.lastId },
    ...{ pausedByUser: undefined, diskFull: undefined, ignored: undefined },
    // What stopped the whole night is found again if it still holds.
    needsYou: earlier.needsYou.filter(({ id, task }) => task !== undefined || !id.startsWith('N')),
  };
  applyBatch(record, { sender: 'reopened', batch: 1, events: [{ type: 'note', text: 'Reopened', at: fresh.started }] });
  return record;
}
