import { spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isOpen } from '../../src/domain/record.js';
import { isAlive, signal } from '../../src/home/identity.js';
import { packageFile } from '../../src/home/paths.js';
import { readState } from '../../src/service/files.js';
import { serviceStatus } from '../../src/service/status.js';
import { killTogether, reboot } from '../support/processes.js';
import { writeFiles } from '../support/repo.js';

const VICTIMS = [...Array(4).fill('worker'), 'server', 'server', 'supervisor', 'cli', 'reboot', 'reboot'];
/** The chance of a kill between each of these and its answer. */
const WRITES = {
  'git push': 0.3,
  'services.down': 1,
  'pulls/create': 0.3,
  'issues/create-comment': 0.7,
  'issues/add-labels': 0.1,
  'issues/remove-label': 0.1,
};
const STUCK_MS = 120_000;

/**
 * Runs a night to its end, and kills something each time that it has got further, by `stride` on average, `most` times.
 * Gives the kills, as `{victim, at, between?}`.
 */
export async function wreakHavoc(night, { random, most, stride }) {
  const kills = [];
  const terminal = keepTerminal(night);
  const aim = aimAtWrites(night, (between, worker) => {
    if (kills.length >= most || !isAlive(worker) || random() > WRITES[between]) return;
    signal(worker.pid, 'SIGKILL');
    kills.push({ victim: 'worker', at: Date.now(), between });
  });
  let [seen, movedAt, goal, due] = [0, Date.now(), 0, Date.now() + random() * 2000];
  try {
    for (; ; await sleep(100)) {
      night.record = await night.latest();
      if (night.record && !isOpen(night.record)) return kills;
      terminal.reopen();
      await aim();
      const progress = progressOf(night);
      if (progress !== seen) [seen, movedAt] = [progress, Date.now()];
      if (Date.now() - movedAt > STUCK_MS) throw new Error(`${night.root} is stuck: ${JSON.stringify(kills)}`);
      if (progress >= goal) due ??= Date.now() + random() * 300;
      if (kills.length >= most || !(Date.now() + 100 >= due)) continue;
      await sleep(Math.max(0, due - Date.now()));
      if (kills.length >= most) continue;
      const [victim, at] = [VICTIMS[Math.floor(random() * VICTIMS.length)], Date.now()];
      if (!(await kill(victim, night.env, terminal))) continue;
      kills.push({ victim, at });
      goal = progress + 1 + random() * 2 * stride;
      // One kill in five is followed by another during the recovery.
      due = random() < 0.2 ? Date.now() + random() * 1500 : undefined;
    }
  } finally {
    night.hub.onRequest = undefined;
    await killTogether(terminal.pids());
  }
}

async function kill(victim, env, terminal) {
  const pids = ['cli', 'reboot'].includes(victim) ? terminal.pids() : [(await serviceStatus(env)).pids[victim]];
  if (!pids[0]) return false;
  await (victim === 'reboot' ? reboot(env, pids) : killTogether(pids));
  return true;
}

/** Grows with each agent run and each batch of the work's own events, so a slow machine gets no more kills. */
export function progressOf({ record, calls }) {
  const batches = Object.entries(record?.lastBatch ?? {}).filter(([sender]) => !sender.startsWith('worker:'));
  return batches.reduce((sum, [, count]) => sum + count, calls().length);
}

/** The user's terminal: `start --wait` until the night has begun, and `status --watch` from then on. */
function keepTerminal(night) {
  let child;
  const pids = () => (child?.exitCode === null && child.signalCode === null ? [child.pid] : []);
  const reopen = () => {
    if (pids().length > 0) return;
    const args = [
      packageFile('dist', 'nightshift.js'),
      ...(night.record ? ['status', '--watch'] : ['start', '--wait']),
    ];
    child = spawn(process.execPath, args, { cwd: night.repo, env: night.env, stdio: 'ignore' });
  };
  return { pids, reopen };
}

/** Chance alone would seldom hit the instant between a write to GitHub or origin and its answer. */
function aimAtWrites(night, fire) {
  const pushed = join(night.root, 'pushed');
  writeFiles(night.origin, { 'hooks/post-receive': `#!/bin/sh\ntouch '${pushed}'; sleep 0.3\n` });
  let worker;
  night.hub.onRequest = (id) => id in WRITES && fire(id, worker);
  return async () => {
    worker = (await readState(night.env))?.worker;
    for (const [write, mark] of Object.entries({ 'git push': pushed, 'services.down': join(night.root, 'closes') })) {
      if (!existsSync(mark)) continue;
      rmSync(mark);
      fire(write, worker);
    }
  };
}
