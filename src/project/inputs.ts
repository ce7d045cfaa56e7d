import { dirname } from 'node:path';
import { z } from 'zod';
import type { Entry } from '../git/diff.js';
import { digest } from '../home/digest.js';

/** What one of setup's commands made, and of which parts of the repository. */
export const traceSchema = z.object({
  /** The tracked files that it read, and the tracked folders that it listed. */
  read: z.array(z.string()),
  listed: z.array(z.string()),
  /** Those of the files that it is only taken to have read. */
  assumed: z.array(z.string()),
  /** Of those files and folders, as they were then. */
  fingerprint: z.string(),
  /** What it wrote to, apart from other people's packages. */
  outputs: z.array(z.string()),
  /** The package managers' folders, if it added to any. */
  dependencies: z.array(z.string()),
});
export type Trace = z.infer<typeof traceSchema>;

/** The same for two commits that a command could not tell apart. */
export function fingerprintOf(files: Map<string, Entry>, { read, listed }: Pick<Trace, 'read' | 'listed'>): string {
  const folders = new Set(listed);
  const paths = listed.length > 0 ? [...files.keys(), ...foldersOf([...files.keys()])] : [];
  return digest(
    read.map((path) => files.get(path)),
    paths.filter((path) => folders.has(dirname(path))),
  );
}

/** The first command that would make something else of these files, or -1. */
export const firstStale = (traces: Trace[], files: Map<string, Entry>): number =>
  traces.findIndex((trace) => fingerprintOf(files, trace) !== trace.fingerprint);

/** Where to start so that command `at` runs again: commands that wrote to the same output run together. */
export function startFor(traces: Trace[], at: number): number {
  const erased = new Set(traces.slice(at).flatMap(({ outputs }) => outputs));
  const first = traces.findIndex(({ outputs }) => outputs.some((path) => erased.has(path)));
  return first >= 0 && first < at ? startFor(traces, first) : at;
}

/** Every folder above these relative paths, with `.` for the root. */
export function foldersOf(paths: string[]): string[] {
  const folders = new Set(['.']);
  for (const path of paths)
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  return [...folders];
}
