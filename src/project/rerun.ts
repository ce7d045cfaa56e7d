import { join } from 'node:path';
import { z } from 'zod';
import type { Project } from '../domain/evidence.js';
import { type Change, filesAt } from '../git/diff.js';
import { ifPresent } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { eraseOutputs } from './erase.js';
import { firstStale, startFor, type Trace } from './inputs.js';
import { changesDependencies, overInstalled, withoutScripts } from './install.js';
import type { InstallSnapshot } from './install-snapshot.js';
import { once, remembered } from './once.js';
import { markUnread, readSinceMarked } from './reads.js';
import type { ShellCommand } from './shell.js';

/** What of setup must run again in a checkout that starts from the base's. */
export interface Rerun {
  setup: string[];
  traces: Trace[];
  changes: Change[];
  /** The commit names other packages, which nobody has vetted. */
  installs: boolean;
  /** The first command whose output is out of date, or the number of commands. */
  from: number;
}

export interface Place {
  id: string;
  dir: string;
  /** Runs one command there, and tells whether it passed. A run that is repeated has a later `round`. */
  run(name: string, command: ShellCommand, round: number): Promise<boolean>;
}

/** Undefined if what the base's setup made serves `commit` as it is. `changes` lead there from the snapshot. */
export async function planRerun(
  profile: Profile,
  { setup }: Project,
  { installed, commit, changes }: { installed?: InstallSnapshot; commit: string; changes: Change[] },
): Promise<Rerun | undefined> {
  if (setup.length === 0) return undefined;
  const traces = installed?.traces ?? [];
  const installs = !installed || (await changesDependencies(profile, changes));
  const builder = traces.findIndex(({ read, listed }) => read.length + listed.length > 0);
  let stale = -1;
  if (builder >= 0 && changes.length > 0)
    stale = installs ? builder : firstStale(traces, await filesAt(profile, commit));
  if (stale < 0) return installs ? { setup, traces, changes, installs, from: setup.length } : undefined;
  return { setup, traces, changes, installs, from: startFor(traces, stale) };
}

/**
 * Erases what setup built of the base's code, and builds it of this checkout's. Dependencies stay installed, unless
 * the commands then fail or skip their work, as one does that has left a stamp among them.
 */
export async function rerunSetup(profile: Profile, rerun: Rerun, place: Place): Promise<boolean> {
  const { traces, from } = rerun;
  const { id, dir } = place;
  const erased = await remembered(profile, `${id}.erased`, z.array(z.string()), () =>
    eraseOutputs(profile, dir, outputsFrom(traces, from)),
  );
  const inputs = new Set(traces.slice(from).flatMap(({ read }) => read));
  const assumed = new Set(traces.flatMap((trace) => trace.assumed));
  const edited = rerun.changes
    .filter(({ status, path }) => status === 'modified' && inputs.has(path) && !assumed.has(path))
    .map(({ path }) => path);
  const seesReads = await remembered(profile, `${id}.watched`, z.boolean(), () => markUnread(dir, edited));
  const passed = await runCommands(profile, rerun, place, 1);
  if (!traces.slice(from).some(({ dependencies }) => dependencies.length > 0)) return passed;

  const rebuilt = await remembered(profile, `${id}.rebuilt`, z.boolean(), async () => {
    const reread = !seesReads || (await readSinceMarked(dir, edited)).length === edited.length;
    const remade = (await Promise.all(erased.map((path) => ifPresent(join(dir, path))))).every(Boolean);
    // With no output of its own to erase, what it made of a deleted file would stay among the dependencies.
    const lost = rerun.changes.some(
      ({ before, after }) => before && before.path !== after?.path && inputs.has(before.path),
    );
    return passed && reread && remade && (erased.length > 0 || !lost);
  });
  if (rebuilt) return true;
  const installer = traces.findIndex(({ dependencies }) => dependencies.length > 0);
  const start = startFor(traces, Math.min(installer, from));
  const all = [...outputsFrom(traces, start), ...traces.flatMap(({ dependencies }) => dependencies)];
  await once(profile, `${id}.emptied`, () => eraseOutputs(profile, dir, all));
  return runCommands(profile, { ...rerun, from: start }, place, 2);
}

async function runCommands(profile: Profile, rerun: Rerun, { id, dir, run }: Place, round: number): Promise<boolean> {
  const { setup, traces, installs, from } = rerun;
  const packages = outputsFrom(traces, 0).flatMap((path) => path.match(/\/([^/-]+)-[^/]*\.dist-info$/)?.[1] ?? []);
  for (const [at, command] of setup.entries()) {
    const name = `${round}-${at + 1}`;
    if (installs && !(await run(`install${name}`, withoutScripts(command, packages), round))) return false;
    if (at < from) continue;
    if (installs) {
      // Its packages are in place, so running it with scripts now runs only the project's own.
      const earlier = new Set(traces.slice(0, at).flatMap(({ outputs }) => outputs));
      const own = (traces[at]?.outputs ?? []).filter((path) => !earlier.has(path));
      await once(profile, `${id}.erased${name}`, () => eraseOutputs(profile, dir, own));
    }
    if (!(await run(`build${name}`, overInstalled(command), round))) return false;
  }
  return true;
}

const outputsFrom = (traces: Trace[], from: number): string[] => [
  ...new Set(traces.slice(from).flatMap(({ outputs }) => outputs)),
];
