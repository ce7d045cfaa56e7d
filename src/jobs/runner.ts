// One job's keeper. It outlives the worker.
import { once } from 'node:events';
import {
  appendFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { freeBytes, MIN_BYTES } from '../home/disk.js';
import { jobFiles, tempFiles, wasEnded } from './folder.js';
import type { Launch } from './launch.js';
import { supervise } from './runner/supervise.js';
import type { Claim, Outcome } from './stored.js';
import { sweep } from './sweep.js';
import { releasePlaceholders, removeTemp } from './temp.js';

// The watchdog of a job with no process namespace names it here when its runner has died.
const orphan = process.argv[2];
if (orphan) sweep(orphan);
else void keep(JSON.parse(readFileSync(0, 'utf8'))).then(() => process.exit());

async function keep(launch: Launch): Promise<void> {
  const { folder, temp, kind } = launch;
  const ending = new AbortController();
  const waiters: Socket[] = [];
  process.on('uncaughtExceptionMonitor', ({ stack }) => appendFileSync(jobFiles(folder).runnerLog, `${stack}\n`));
  mkdirSync(temp, { mode: 0o700 });
  process.on('exit', () => removeTemp(temp));
  // Listening comes first, so that a claim whose socket does not answer is always a dead one.
  const control = createServer((socket) => waiters.push(socket.on('error', () => {}).on('data', () => ending.abort())));
  await once(control.listen(tempFiles(temp).control), 'listening');
  if (!writeOnce(jobFiles(folder).claim, { kind, temp, started: new Date().toISOString() })) return;
  announce();
  // With its folder deleted, nobody could end the job or read its result.
  setInterval(() => existsSync(jobFiles(folder).claim) || ending.abort(), 1000);

  const outcome: Outcome = wasEnded(folder)
    ? { end: 'killed', ms: 0, denials: [] }
    : await supervise(launch, ending.signal);
  releasePlaceholders(temp);
  // A job that failed on a full disk says nothing of the work. With no result it is lost, and runs again once there is room.
  const starved = outcome.exitCode && [launch.cwd, folder, temp].some((path) => freeBytes(path) < MIN_BYTES / 2);
  if (!starved && existsSync(folder)) writeOnce(jobFiles(folder).result, outcome);
  control.close();
  for (const waiter of waiters) waiter.destroy();
}

/** The file appears whole or not at all, and only for the first writer. */
function writeOnce(file: string, value: Claim | Outcome): boolean {
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, JSON.stringify(value), { flush: true });
    linkSync(draft, file);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

function announce(): void {
  try {
    writeSync(1, 'claimed');
  } catch {
    // The worker has died. Its successor will attach.
  }
}
