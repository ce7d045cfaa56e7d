// The program that keeps the server and the worker alive. `--boot` is how the user's service manager starts it.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { tendReserve } from '../home/disk.js';
import { identify, isSame } from '../home/identity.js';
import { claim, liveSupervisor } from './claim.js';
import { logFile, readLaunch, serviceFile, stoppedFile } from './files.js';
import { boundLog } from './logs.js';
import { prepareNextStart, relocate } from './relocate.js';
import { startScript } from './start-script.js';
import { supervise } from './supervise.js';

const { env } = process;
// A log on a full disk is no reason to end.
process.stderr.on('error', () => {});
const self = identify(process.pid);
const stop = new AbortController();
for (const name of ['SIGTERM', 'SIGINT']) process.on(name, () => stop.abort());

if (process.argv.includes('--boot')) await rm(stoppedFile(env), { force: true });
// Claiming before looking means that a `service stop` either finds this process or is noticed by it.
if (self && (await claim(env, self)) && !existsSync(stoppedFile(env))) {
  const stored = await readLaunch(env);
  setInterval(() => tidy().catch(console.error), 3000).unref();
  // The server's sockets are named from here.
  process.chdir(serviceFile(env));
  if (stored) {
    const launch = await relocate(stored, fileURLToPath(import.meta.url));
    prepareNextStart(launch).catch(console.error);
    await supervise(launch, self, stop.signal);
  }
}
process.exit();

async function tidy(): Promise<void> {
  // With its home deleted, nobody could find the service to stop it.
  if (!isSame(self, await liveSupervisor(env))) return stop.abort();
  // No job can start once an upgrade has removed this Node. The worker, or the unit, starts a successor on another.
  if (!existsSync(process.execPath) && spawnSync('/bin/sh', [startScript(env), '--check']).status === 0)
    process.exit(1);
  tendReserve(serviceFile(env));
  for (const name of ['supervisor', 'server', 'worker'] as const) await boundLog(logFile(env, name));
}
