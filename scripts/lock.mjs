import { lstatSync, lutimesSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { cacheFile } from './project.mjs';

const file = cacheFile('set-up.lock');
const staleMs = 30_000;

/** One set-up at a time. No library can do this, since the lock guards the install of the libraries. */
export async function withLock(action) {
  mkdirSync(cacheFile(), { recursive: true });
  for (let tries = 0; !take(); tries++) {
    if (tries === 5) console.error('Waiting for another set-up in this folder…');
    await sleep(50 + Math.random() * 100);
  }
  const heartbeat = setInterval(() => lutimesSync(file, new Date(), new Date()), staleMs / 10);
  try {
    return await action();
  } finally {
    clearInterval(heartbeat);
    rmSync(file, { force: true });
  }
}

function take() {
  try {
    symlinkSync(String(process.pid), file);
    return true;
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
    if (isAbandoned()) rmSync(file, { force: true });
    return false;
  }
}

function isAbandoned() {
  try {
    process.kill(Number(readlinkSync(file)), 0);
    // The pid may be another process's by now.
    return Date.now() - lstatSync(file).mtimeMs > staleMs;
  } catch (error) {
    return error.code !== 'ENOENT';
  }
}
