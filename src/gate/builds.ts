import { lstatSync, lutimesSync, readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Project } from '../domain/evidence.js';
import { digest } from '../home/digest.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { footprintOf } from '../project/footprint.js';
import type { InstallSnapshot } from '../project/install-snapshot.js';
import { hasCompiledPath } from '../project/relocate.js';
import { findSeed, plantSeed, type Seed, type Shelf, saveSeed } from '../project/seed.js';
import { type Outcome, outcomeSchema, passed } from './outcome.js';
import type { Bench } from './pool.js';

// What setup and `prepare` made of one tree in a gate's checkout, for the other checkouts of that tree. It is taken
// before any test has run there, and never from a folder in which an agent works.

const noteSchema = z.object({ outcomes: z.array(outcomeSchema), removed: z.array(z.string()), started: z.number() });

export type Build = z.infer<typeof noteSchema> & { seed: Seed };

/** All that a build is made of, within one night. */
export interface BuildInputs {
  project: Project;
  installed?: InstallSnapshot;
  tree: string;
}

export const buildsDir = (profile: Profile): string => join(nightDir(profile), 'gate', 'builds');

/** Enough for each task that is being checked or reviewed. */
const shelfOf = (profile: Profile): Shelf => ({
  dir: join(buildsDir(profile), 'files'),
  kept: 4 * profile.settings.parallel,
});

const keyOf = ({ project, installed, tree }: BuildInputs): string =>
  digest(project.setup, project.prepare, installed?.keys, tree);

/** It holds null for a build that failed. */
const noteFile = (profile: Profile, inputs: BuildInputs): string => join(buildsDir(profile), `${keyOf(inputs)}.json`);

const unsharedMark = (profile: Profile): string => join(buildsDir(profile), 'unshared.json');

/** False where a build can leave something outside its checkout, such as tables in a database, or one has. */
export async function mayShareBuilds(profile: Profile): Promise<boolean> {
  const { sandbox, services } = profile.settings;
  const isConfined = sandbox && !services && sandbox.write.length + sandbox.ports.length === 0;
  return isConfined && !(await readNote(unsharedMark(profile), z.boolean()));
}

export const wasTried = async (profile: Profile, inputs: BuildInputs): Promise<boolean> =>
  (await readNote(noteFile(profile, inputs), noteSchema.nullable())) !== undefined;

export async function findBuild(profile: Profile, inputs: BuildInputs): Promise<Build | undefined> {
  const note = await readNote(noteFile(profile, inputs), noteSchema);
  const seed = note && (await findSeed(profile, keyOf(inputs), shelfOf(profile)));
  return note && seed && { ...note, seed };
}

/** These package managers copy what they download into the checkout. */
const MERE_DOWNLOADS = /^(npm|yarn|bun|pnpm)(\/|$)|^(xdg|state)\/pnpm(\/|$)/;

/** Runs `build` in a fresh checkout, and keeps what it did there if it passes and a copy can stand for it. */
export async function keepBuild(
  profile: Profile,
  inputs: BuildInputs,
  { id, dir, buildCaches, downloads }: Bench,
  build: () => Promise<Outcome[]>,
): Promise<void> {
  const folders = [dir, buildCaches, downloads ?? []].flat();
  for (const folder of folders) await mkdir(folder, { recursive: true, mode: 0o700 });
  const started = Date.now();
  let outcomes: Outcome[] = [];
  const footprints = await footprintOf(profile, id, folders, async () => {
    outcomes = await build();
  });
  await writeNote(noteFile(profile, inputs), null);
  const [own, compiled, downloaded] = footprints ?? [];
  if (!own || !outcomes.every(passed)) return;
  const outside = [
    ...(compiled?.written ?? []),
    ...(downloaded?.written ?? []).filter((path) => !MERE_DOWNLOADS.test(path)),
  ];
  // Python compiles these again, and they name their checkout.
  const roots = own.written.filter((path) => !path.split('/').includes('__pycache__'));
  if (outside.length > 0 || (await hasCompiledPath(dir, roots))) return writeNote(unsharedMark(profile), true);
  await saveSeed(profile, { key: keyOf(inputs), origin: dir, roots }, shelfOf(profile));
  await writeNote(noteFile(profile, inputs), { outcomes, removed: own.removed, started });
}

const TIME_LAPSE = 1000;

/** Does to a fresh checkout of the same tree what the build did. */
export async function plantBuild({ seed, removed, started }: Build, dir: string): Promise<void> {
  for (const path of removed) await remove(join(dir, path));
  await plantSeed(seed, dir);
  // Build tools go by dates. So what it wrote is dated after this checkout's sources, in the order of its writing.
  const now = Date.now();
  let last = now;
  const date = (path: string): void => {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory()) for (const name of readdirSync(path)) date(join(path, name));
    if (!found?.isFile() || found.mtimeMs < started || found.mtimeMs > now) return;
    const time = now + (found.mtimeMs - started) / TIME_LAPSE;
    last = Math.max(last, time);
    lutimesSync(path, found.atime, time / 1000);
  };
  for (const root of seed.roots) date(join(dir, root));
  await sleep(Math.max(0, last - Date.now()));
}
