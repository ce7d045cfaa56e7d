import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { messageOf } from '../domain/refusal.js';
import { ok, refuse, type Verdict, warn } from '../domain/verdict.js';
import { foldersOf, freeBytes } from '../home/disk.js';
import { ifExists, namesIn } from '../home/files.js';
import type { Profile } from '../home/profile.js';

const gigabyte = 1e9;

/** Whether this machine is likely to last the night. `root` is where /sys, /proc, /etc and /var are found. */
export async function probeMachine(profile: Profile, root = '/'): Promise<Verdict[]> {
  const verdicts = await Promise.all([
    probeDisk(profile),
    probePower(root).catch(untold('this machine is on battery power')),
    probeLogout(profile, root).catch(untold('logging out ends the service')),
  ]);
  return verdicts.filter((verdict) => verdict !== undefined);
}

const untold = (question: string) => (error: unknown) =>
  warn(`It could not be told whether ${question}: ${messageOf(error)}`);

function probeDisk(profile: Profile): Verdict {
  const disks = foldersOf(profile).map((folder) => ({ folder, bytes: freeBytes(folder) }));
  const { folder, bytes } = disks.reduce((least, disk) => (disk.bytes < least.bytes ? disk : least));
  return judgeDisk(folder, bytes);
}

export function judgeDisk(folder: string, bytes: number): Verdict {
  const free = `${(bytes / gigabyte).toFixed(1)} GB`;
  const repair = `Free some space on the disk that holds ${folder}`;
  if (bytes < 0.2 * gigabyte) return refuse(`Only ${free} of disk is free, too little for a worktree.`, repair);
  if (bytes < 2 * gigabyte) return warn(`Only ${free} of disk is free, and each task installs its own copy.`, repair);
  return ok(`${free} of disk is free.`);
}

async function probePower(root: string): Promise<Verdict | undefined> {
  if (!(await onBattery(root))) return undefined;
  return warn('This machine is on battery power, and may sleep or run out before the night ends.', 'Plug it in.');
}

async function onBattery(root: string): Promise<boolean> {
  if (process.platform === 'darwin') {
    const { stdout } = await execa('/usr/bin/pmset', ['-g', 'batt'], { timeout: 2000 });
    return stdout.includes("'Battery Power'");
  }
  const folder = join(root, 'sys/class/power_supply');
  const supplies = await Promise.all((await namesIn(folder)).map((name) => read(join(folder, name, 'uevent'))));
  // A wireless mouse has a battery too.
  return supplies.some((supply) => supply.includes('STATUS=Discharging') && !supply.includes('SCOPE=Device'));
}

async function probeLogout({ env }: Profile, root: string): Promise<Verdict | undefined> {
  const group = await read(join(root, 'proc/self/cgroup'));
  if (!group.includes('/user.slice/')) return undefined;
  const units = await namesIn(join(env.XDG_CONFIG_HOME || join(env.HOME ?? root, '.config'), 'systemd/user'));
  const ends = 'The service ends when you log out, and the night then waits for your next login.';
  if (group.includes('/user@') || units.some((name) => name.startsWith('nightshift-'))) {
    const lingers = existsSync(join(root, 'var/lib/systemd/linger', env.USER ?? userInfo().username));
    return lingers ? undefined : warn(ends, 'Run: loginctl enable-linger');
  }
  if (!(await logoutKills(root))) return undefined;
  return warn(ends, 'Run: loginctl enable-linger && nightshift service install');
}

async function logoutKills(root: string): Promise<boolean> {
  const main = join(root, 'etc/systemd/logind.conf');
  const files = [main, ...(await namesIn(`${main}.d`)).sort().map((name) => join(`${main}.d`, name))];
  const text = (await Promise.all(files.map(read))).join('\n');
  // The stock file shows the distribution's default as a comment.
  const setting = (pattern: RegExp): string | undefined => [...text.matchAll(pattern)].at(-1)?.[1];
  const value = setting(/^KillUserProcesses\s*=\s*(\w+)/gm) ?? setting(/^#KillUserProcesses=(\w+)/gm);
  return /^(yes|true|on|1)$/i.test(value ?? '');
}

const read = async (file: string): Promise<string> => (await ifExists(readFile(file, 'utf8'))) ?? '';
