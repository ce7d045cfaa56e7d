// The program that keeps the server and the worker alive. `--boot` is how the user's service manager starts it.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tendReserve } from '../home/disk.js';
import { identify, isSame } from '../home/identity.js';
import { claim, liveSupervisor } from './claim.js';
import { logFile, readLaunch, serviceFile, stoppedFile } from './files.js';
import { boundLog } from './logs.js';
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
  const launch = await readLaunch(env);
  setInterval(() => tidy().catch(console.error), 3000).unref();
  // The server's sockets are named from here.
  process.chdir(serviceFile(env));
  if (launch) await supervise(launch, self, stop.signal);
}
process.exit();

async function tidy(): Promise<void> {
  // With its home deleted, nobody could find the service to stop it.
  if (!isSame(self, await liveSupervisor(env))) return stop.abort();
  tendReserve(serviceFile(env));
  for (const name of ['supervisor', 'server', 'worker'] as const) await boundLog(logFile(env, name));
}
