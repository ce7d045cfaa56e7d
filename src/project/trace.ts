import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { openBase } from '../boundary/base.js';
import { reachOf } from '../boundary/scripts.js';
import { refreshIndex } from '../git/checkout.js';
import { type Entry, GITLINK } from '../git/diff.js';
import { git } from '../git/run.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { ROOT } from '../shell/values.js';
import { pathsNamedBy } from '../shell/words.js';
import { madePaths } from './copy.js';
import { fingerprintOf, foldersOf, type Trace, traceSchema } from './inputs.js';
import { isManifest } from './install.js';
import { dateSources } from './install-snapshot.js';
import { type LocalPackage, nodeCopies, pythonInstalls } from './local-packages.js';
import { sortUntracked, walk } from './outputs.js';
import { markUnread, readSinceMarked } from './reads.js';

/** A command's trace, and the state of the checkout after it. */
export const observedSchema = z.object({
  trace: traceSchema,
  /** What it and the commands before it have read. */
  readSoFar: z.array(z.string()),
  changedAt: z.record(z.string(), z.number()),
  installedCount: z.number(),
});
export type Observed = z.infer<typeof observedSchema>;

export interface Watched {
  dir: string;
  commit: string;
  files: Map<string, Entry>;
}

type Inputs = Pick<Trace, 'read' | 'listed' | 'assumed'>;

/** Installers leave these though they build nothing. */
const BYPRODUCT = /(^|\/)(\.husky(\/.*)?|[^/]+\.egg-info|__pycache__|_version\.py)$/;
/** Installers read these for a package's description. */
const PROSE = /(^|\/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|\.git(ignore|attributes))[^/]*$|\.(md|rst)$/;
const MAKEFILE = /(^|\/)(GNUm|M|m)akefile$/;
const FROM_GIT = /\bgit (archive|checkout-index|worktree add|(show|cat-file) .*HEAD:|clone( \S+)* \.\/? )|\bgit\+file:/;

/** Keeps a `git describe --dirty` in setup from reading every file, as git does when it doubts their dates. */
export async function ageSources(profile: Profile, dir: string): Promise<void> {
  await dateSources(profile, dir, []);
  await refreshIndex(profile, dir);
  await git(profile, ['config', '--file', join(dir, '.git', 'config'), 'core.trustctime', 'false']);
}

/** Call it before each command. False where reads cannot be seen. */
export const watchSources = ({ dir, files }: Watched): Promise<boolean> =>
  markUnread(dir, [...files.keys(), ...foldersOf([...files.keys()])]);

/** What the command that has just ended read and wrote. */
export async function observe(
  profile: Profile,
  { dir, commit, files }: Watched,
  { command, seesReads, before }: { command: string; seesReads: boolean; before?: Observed },
): Promise<Observed> {
  const tracked = [...files.keys()];
  const seen = (paths: string[]) => (seesReads ? readSinceMarked(dir, paths) : paths);
  // First, since all that follows reads too.
  const [read, listed] = await Promise.all([seen(tracked), seen(foldersOf(tracked))]);
  const everything = (await takesFromGit(profile, commit, command)) && {
    read: tracked,
    assumed: tracked,
    listed: foldersOf(tracked),
  };
  const readSoFar = [...new Set([...(before?.readSoFar ?? []), ...read])];

  const { outputs, dependencies } = await sortUntracked(dir, await madePaths(profile, dir));
  const installed = await filesIn(dir, dependencies);
  const local = [...(await nodeCopies(dir, installed, tracked)), ...(await pythonInstalls(dir, installed, readSoFar))];
  const { changedAt, names } = await survey(dir, [...outputs, ...local.map(({ path }) => path)]);
  const written = new Set(
    Object.keys({ ...before?.changedAt, ...changedAt }).filter((path) => changedAt[path] !== before?.changedAt[path]),
  );
  const packages = local.filter(({ path }) => written.has(path));

  const isBuilt = (path: string) =>
    !BYPRODUCT.test(path) && !isManifest(path) && !packages.some((each) => each.editable && each.path === path);
  const onDisk = [...written].some(isBuilt)
    ? inputsOfBuild({ read, listed }, { files, command, names, packages })
    : inputsOfInstall(seesReads ? { read, listed } : { read: [], listed: [] });
  const inputs = everything || onDisk;
  const installs = installed.length !== (before?.installedCount ?? 0) || packages.length > 0;
  const made = { outputs: [...written], dependencies: installs ? dependencies : [] };
  const trace = { ...inputs, ...made, fingerprint: fingerprintOf(files, inputs) };
  return { trace, readSoFar, changedAt, installedCount: installed.length };
}

/** A command that takes its sources from git's objects reads none of the files, and so may depend on any. */
async function takesFromGit(profile: Profile, commit: string, command: string): Promise<boolean> {
  const { calls } = await reachOf(await openBase(profile, commit), [command]);
  return calls.some(({ words }) => FROM_GIT.test(words.join(' ').replaceAll(ROOT, '.')));
}

/** `names` are those of the files that it made. */
function inputsOfBuild(
  { read, listed }: Omit<Inputs, 'assumed'>,
  {
    files,
    command,
    names,
    packages,
  }: Pick<Watched, 'files'> & { command: string; names: Set<string>; packages: LocalPackage[] },
): Inputs {
  const [seen, folders, named] = [new Set(read), new Set(listed), new Set(pathsNamedBy(command))];
  // A clone or a hard link is no read, and reads inside a submodule are not watched.
  const mayHaveUsed = ({ path, mode }: Entry) =>
    named.has(path) ||
    mode === GITLINK ||
    (folders.has(dirname(path)) && names.has(basename(path)) && !PROSE.test(path)) ||
    packages.some(({ source }) => source === '.' || (source && isWithin(path, source)));
  const assumed = [...files.values()]
    .filter((file) => !seen.has(file.path) && mayHaveUsed(file))
    .map(({ path }) => path);
  // Make and Python list the folder of their own script, which says nothing if the script only downloads.
  const onlyScripts = [...read, ...assumed].every((path) => !isSource(path) || named.has(path) || MAKEFILE.test(path));
  const incidental = new Set(onlyScripts ? foldersOf(read) : []);
  return { read: [...read, ...assumed], assumed, listed: listed.filter((path) => !incidental.has(path)) };
}

/** It left no output to see, but what it made of a source may lie among the dependencies, or in a cache. */
function inputsOfInstall({ read, listed }: Omit<Inputs, 'assumed'>): Inputs {
  const sources = read.filter(isSource);
  const above = new Set(sources.length > 0 ? foldersOf(sources) : []);
  return { read: sources, assumed: [], listed: listed.filter((path) => above.has(path)) };
}

const isSource = (path: string): boolean => !isManifest(path) && !PROSE.test(path);

async function survey(dir: string, paths: string[]) {
  const changedAt: Record<string, number> = {};
  const names = new Set<string>();
  for (const path of paths)
    for await (const entry of walk(join(dir, path))) {
      changedAt[path] = Math.max(changedAt[path] ?? 0, entry.changedAt);
      names.add(entry.name);
    }
  return { changedAt, names };
}

async function filesIn(dir: string, folders: string[]): Promise<string[]> {
  if (folders.length === 0) return [];
  const args = [...folders.map((folder) => `./${folder}`), '-type', 'f', '-print0'];
  const { stdout } = await execa('find', args, { cwd: dir, maxBuffer: Number.POSITIVE_INFINITY });
  return stdout
    .split('\0')
    .slice(0, -1)
    .map((path) => path.slice('./'.length));
}
