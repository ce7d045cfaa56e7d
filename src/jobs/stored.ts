import { readFileSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { ifExists } from '../home/files.js';
import { type NightPlace, nightDir } from '../home/paths.js';
import { jobFiles } from './folder.js';

const claimSchema = z.object({ kind: z.enum(['agent', 'setup', 'check']), started: z.string(), temp: z.string() });
/** Written once, by the one runner that won the job. */
export type Claim = z.infer<typeof claimSchema>;

export const excessSchema = z.object({
  bound: z.enum(['memory', 'processes', 'disk', 'output']),
  limit: z.number(),
});
/** The bound that a job passed. */
export type Excess = z.infer<typeof excessSchema>;

const outcomeSchema = z.object({
  end: z.enum(['exited', 'answered', 'timeout', 'silent', 'exceeded', 'killed']),
  excess: excessSchema.optional(),
  exitCode: z.number().optional(),
  ms: z.number(),
  cpuMs: z.number().optional(),
  denials: z.array(z.object({ call: z.string(), setting: z.string().optional() })),
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const jobsDir = (place: NightPlace): string => join(nightDir(place), 'jobs');

export const readClaim = (folder: string): Claim | undefined => read(jobFiles(folder).claim, claimSchema);

export const readOutcome = (folder: string): Outcome | undefined => read(jobFiles(folder).result, outcomeSchema);

export async function jobIds(place: NightPlace, prefix: string): Promise<string[]> {
  const names = (await ifExists(readdir(jobsDir(place)))) ?? [];
  return names.filter((name) => name.startsWith(prefix) && !name.startsWith('.'));
}

export function checkId(id: string): string {
  if (/^(\w[\w.-]{0,199})?$/.test(id)) return id;
  throw new Error(`A job's id is at most 200 letters, digits, dots and dashes, not ${JSON.stringify(id)}.`);
}

function read<T>(file: string, schema: z.ZodType<T>): T | undefined {
  return statSync(file, { throwIfNoEntry: false }) ? schema.parse(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
}
