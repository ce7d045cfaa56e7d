import { mkdir, mkdtemp, readdir, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifExists } from '../home/files.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { runJob } from '../jobs/run.js';
import type { JobResult, JobSpec } from '../jobs/spec.js';
import type { Launch } from './adapter.js';
import { refuseUnreadable } from './user-config.js';

type Home = NonNullable<Launch['home']>;
type Frame = Pick<JobSpec, 'id' | 'cwd' | 'slot' | 'readOnly' | 'timeoutMs' | 'silenceMs'>;

export const jobHome = (profile: Profile, id: string): string => join(nightDir(profile), 'agent-homes', id);

/** Runs a CLI with a configuration folder of its own, so that nothing it writes reaches the user's or another job's. */
export async function runLaunch(
  profile: Profile,
  frame: Frame,
  launch: Launch,
  conversations?: string,
): Promise<JobResult> {
  const { home: contents, access = {}, ...rest } = launch;
  if (!contents) return runJob(profile, { kind: 'agent', ...frame, ...rest, access });
  const home = jobHome(profile, frame.id);
  const linked = await makeHome(home, contents, conversations);
  const write = [home, ...(conversations ? [conversations] : []), ...(access.write ?? [])];
  // A mount on the file alone would stop a rename in its writable folder.
  const read = [...(access.read ?? []), ...linked.filter((path) => !write.includes(dirname(path)))];
  const result = await runJob(profile, { kind: 'agent', ...frame, ...rest, access: { ...access, read, write } });
  // It holds a copy of the login.
  await rm(home, { recursive: true, force: true, maxRetries: 3 });
  return result;
}

/** Made aside and moved into place: once a job may have touched the folder, we never write in it. */
async function makeHome(
  home: string,
  { files, links, conversations: name }: Home,
  conversations?: string,
): Promise<string[]> {
  await mkdir(dirname(home), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${home}~`);
  const linked: string[] = [];
  for (const [file, text] of Object.entries(files)) await writeFile(join(draft, file), text, { mode: 0o600 });
  for (const [link, path] of Object.entries(links)) {
    const [target] = await realPaths([path]);
    if (!target) continue;
    await symlink(target, join(draft, link));
    // Skills are often links into a dotfiles repository.
    const entries = (await ifExists(readdir(target, { withFileTypes: true })).catch(refuseUnreadable(target))) ?? [];
    const inner = entries.filter((entry) => entry.isSymbolicLink()).map((entry) => join(target, entry.name));
    linked.push(target, ...(await realPaths(inner)));
  }
  if (name && conversations) {
    await mkdir(conversations, { recursive: true, mode: 0o700 });
    await symlink(conversations, join(draft, name));
  }
  await rename(draft, home).catch(async (error: NodeJS.ErrnoException) => {
    await rm(draft, { recursive: true });
    if (error.code !== 'ENOTEMPTY' && error.code !== 'EEXIST') throw error;
  });
  return linked;
}

async function realPaths(paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((path) => ifExists(realpath(path)).catch(refuseUnreadable(path))));
  return found.filter((path) => path !== undefined);
}
