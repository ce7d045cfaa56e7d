import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isAlive, signal } from '../../src/home/identity.js';
import { packageFile } from '../../src/home/paths.js';
import { serviceStatus } from '../../src/service/status.js';

// These read /proc, and know a test's processes by its own temporary folders.

/** The keepers of a home's running jobs. Each holds its job's output open. */
export const runnersOf = (env) =>
  allPids().filter(
    (pid) =>
      look(readFileSync, pid, 'cmdline').includes(packageFile('dist', 'runner.js')) &&
      openFilesOf(pid).some((file) => file.startsWith(join(env.NIGHTSHIFT_HOME, 'repos'))),
  );

export const openFilesOf = (pid) => [...look(readdirSync, pid, 'fd')].map((fd) => look(readlinkSync, pid, `fd/${fd}`));

/** The supervisor, the server and the worker, where they live. */
export const servicePids = async (env) => Object.values((await serviceStatus(env)).pids).filter(Boolean);

/** Whatever works in one of a night's folders or its home, apart from the service itself and its server's processes. */
export async function processesOf({ env, root }, home = env.NIGHTSHIFT_HOME) {
  const service = await servicePids(env);
  const { server } = (await serviceStatus(env)).pids;
  const isOurs = (pid) =>
    ['cwd', 'fd/2'].some((link) => [root, home].some((at) => look(readlinkSync, pid, link).startsWith(at)));
  return allPids()
    .filter((pid) => isOurs(pid) && !service.includes(pid) && groupOf(pid) !== server)
    .map((pid) => ({ pid, command: commandOf(pid).slice(0, 200) }));
}

export async function expectNoStrays(night) {
  for (let tries = 0; tries < 150 && (await processesOf(night)).length > 0; tries++) await sleep(100);
  expect([...(await processesOf(night)), ...runnersOf(night.env)]).toEqual([]);
}

/** kill -9 of them all in one instant: none lives to see another die. */
export async function killTogether(pids) {
  const identities = pids.map(identify).filter(Boolean);
  for (const name of ['SIGSTOP', 'SIGKILL']) for (const { pid } of identities) signal(pid, name);
  while (identities.some(isAlive)) await sleep(10);
}

/** As a power cut: the service with its git commands, and every job. */
export async function reboot(env, more = []) {
  for (let pids = more; ; pids = []) {
    const service = await servicePids(env);
    const all = [...pids, ...service, ...runnersOf(env)];
    if (all.length === 0) return;
    const helpers = allPids().filter((pid) => service.includes(groupOf(pid)));
    await killTogether([...all, ...helpers]);
  }
}

const allPids = () => readdirSync('/proc').map(Number).filter(Boolean);

export const commandOf = (pid) => look(readFileSync, pid, 'cmdline').replaceAll('\0', ' ');

export const groupOf = (pid) => Number(look(readFileSync, pid, 'stat').split(') ').at(-1).split(' ')[2]);

function look(read, pid, name) {
  try {
    return read(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}
