import { z } from 'zod';

// Brings what an earlier release stored into today's form, before it is parsed.

const version1Schema = z.looseObject({ status: z.string(), folded: z.record(z.string(), z.number()) });

export function migrateRecord(stored: unknown): unknown {
  const { data } = version1Schema.safeParse(stored);
  if (!data) return stored;
  const { folded, ...record } = data;
  const { B = 0, D = 0, N = 0, ...lastBatch } = folded;
  // Pauses and resumptions for the disk took turns.
  const diskFull = (folded.disk ?? 0) % 2 === 1;
  return { ...record, lastId: { B, D, N }, lastBatch, diskFull, pausedByUser: record.status === 'paused' && !diskFull };
}
