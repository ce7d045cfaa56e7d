import { mkdir, mkdtemp, readdir, realpath, rename, rm, rmdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifExists } from '../home/files.js';
import { nightDir, userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { runJob } from '../jobs/run.js';
import type { JobResult, JobSpec } from '../jobs/spec.js';
import { noteGivenKeys } from '../secrets/given.js';
import type { JobHome, Launch } from './adapter.js';
import { refuseUnreadable } from './user-config.js';

type Frame = Pick<JobSpec, 'id' | 'cwd' | 'slot' | 'readOnly' | 'timeoutMs' | 'silenceMs'>;

export const jobHome = (profile: Profile, id: string): string => join(nightDir(profile), 'agent-homes', id);

/** Runs a CLI with a configuration folder of its own, so that nothing it writes reaches the user's or another job's. */
export async function runLaunch(
  profile: Profile,
  frame: Frame,
  launch: Launch,
  conversations?: string,
): Promise<JobResult> {
  const { home: contents, keys, lockedFolder, access = {}, ...rest } = launch;
  if (keys) await noteGivenKeys(profile, keys);
  if (!contents) return runJob(profile, { kind: 'agent', ...frame, ...rest, access });
  const home = jobHome(profile, frame.id);
  const links = await existing(contents.links);
  await makeHome(home, { ...contents, links }, conversations);
  const write = [home, ...(conversations ? [conversations] : []), ...(access.write ?? [])];
  // A mount on the file alone would stop a rename in its writable folder.
  const linked = Object.entries(links).filter(([, target]) => !write.includes(dirname(target)));
  const named = linked.flatMap(([name]) => contents.links[name] ?? []);
  const inner = await Promise.all(linked.map(([, target]) => linksBelow(target, userHome(profile.env))));
  const read = [...(access.read ?? []), ...named, ...inner.flat()];
  const denyWrite = (contents.locked ?? []).map((name) => join(home, name));
  if (lockedFolder) denyWrite.push(lockedFolder);
  // Only what exists can be locked, and neither git nor a linter sees an empty folder.
  const made = lockedFolder && (await mkdir(lockedFolder).then(() => lockedFolder, unless('EEXIST')));
  const result = await runJob(profile, {
    kind: 'agent',
    ...frame,
    ...rest,
    access: { ...access, read, write, denyWrite },
  });
  // It holds a copy of the login.
  await rm(home, { recursive: true, force: true, maxRetries: 3 });
  if (made) await rmdir(made).catch(unless('ENOTEMPTY', 'ENOTDIR', 'ENOENT'));
  return result;
}

const unless =
  (...codes: string[]) =>
  (error: NodeJS.ErrnoException): undefined => {
    if (!codes.includes(error.code ?? '')) throw error;
  };

/** Made aside and moved into place: once a job may have touched the folder, we never write in it. */
async function makeHome(
  home: string,
  { files, links, conversations: name }: JobHome,
  conversations?: string,
): Promise<void> {
  await mkdir(dirname(home), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${home}~`);
  for (const path of Object.keys({ ...files, ...links })) await mkdir(dirname(join(draft, path)), { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    await writeFile(join(draft, file), text, { mode: text.startsWith('#!') ? 0o700 : 0o600 });
  }
  for (const [link, target] of Object.entries(links)) await symlink(target, join(draft, link));
  if (name && conversations) {
    await mkdir(conversations, { recursive: true, mode: 0o700 });
    await symlink(conversations, join(draft, name));
  }
  await rename(draft, home).catch(async (error: NodeJS.ErrnoException) => {
    await rm(draft, { recursive: true });
    unless('ENOTEMPTY', 'EEXIST')(error);
  });
}

const realPath = (path: string): Promise<string | undefined> => ifExists(realpath(path)).catch(refuseUnreadable(path));

/** The links whose targets exist, each to where its target really is. */
async function existing(links: Record<string, string>): Promise<Record<string, string>> {
  const found = await Promise.all(Object.entries(links).map(async ([name, path]) => [name, await realPath(path)]));
  return Object.fromEntries(found.filter(([, target]) => target));
}

/** Other people's code, whose links must open nothing. */
const FOREIGN = ['.git', 'node_modules', 'cache', 'marketplaces'];

/** A dotfile manager may link each file of a skill by itself. A link to the home, or above it, is not followed. */
async function linksBelow(folder: string, home: string, depth = 4): Promise<string[]> {
  if (depth === 0) return [];
  const entries = (await ifExists(readdir(folder, { withFileTypes: true })).catch(refuseUnreadable(folder))) ?? [];
  const found = entries.map(async (entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return FOREIGN.includes(entry.name) ? [] : linksBelow(path, home, depth - 1);
    const target = entry.isSymbolicLink() && (await realPath(path));
    return target && !isWithin(home, target) ? [path, ...(await linksBelow(target, home, depth - 1))] : [];
  });
  return (await Promise.all(found)).flat();
}
