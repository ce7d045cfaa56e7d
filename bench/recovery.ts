// Times a night's recovery from kill -9, and the end of a task's processes. Linux only.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isAlive } from '../src/home/identity.js';
import { homeDir, repoIdOf } from '../src/home/paths.js';
import { runnersOf } from '../test/support/processes.js';
import { wide } from './support/backlog.js';
import { onStage, row } from './support/stage.js';

const QUICK = process.argv.includes('--quick');
const ROUNDS = QUICK ? 1 : 5;

await onStage(async (stage) => {
  const count = 3 * ROUNDS + 1;
  const repo = stage.repository({ ...wide(count), parallel: 1 });
  const agent = join(repo, '..', 'agent');
  // Each implementer reads its time from a pipe, and so works until it is told.
  const pipeOf = (task: number): string => join(agent, 'times', `implement-${task}`);
  const pipes = Array.from({ length: count }, (_, index) => pipeOf(index + 1));
  for (const pipe of pipes) rmSync(pipe);
  execFileSync('mkfifo', pipes);
  const calls = (step: string): number =>
    existsSync(join(agent, 'calls')) ? readFileSync(join(agent, 'calls'), 'utf8').split(step).length - 1 : 0;
  const answersTaken = (): number => {
    const nights = join(homeDir(stage.env), 'repos', repoIdOf(repo), 'nights');
    const [id] = readdirSync(nights);
    return readFileSync(join(nights, id, `events-${id}.jsonl`), 'utf8').split('-implement:spent').length;
  };
  let task = 0;
  const nextTask = async (): Promise<void> => {
    task++;
    await until(() => calls('implement') === task);
    // The task before it finishes meanwhile.
    await sleep(3000);
  };
  const untilGone = async (...args: string[]): Promise<void> => {
    const runners = runnersOf({ NIGHTSHIFT_HOME: homeDir(stage.env) }).map(identify);
    if (runners.length === 0) throw new Error('No job is running.');
    stage.cli(repo, ...args).catch(console.error);
    await until(() => !runners.some(isAlive));
  };

  await stage.cli(repo, 'start');
  await nextTask();
  for (const part of ['worker', 'server'] as const) {
    let { pids } = await stage.service();
    const resumed: number[] = [];
    // The agent answers as the part dies. A new worker takes the answer, makes the candidate and starts its review.
    const kill = async (): Promise<void> => {
      const reviews = calls('review');
      process.kill(pids[part], 'SIGKILL');
      const [began, before] = [performance.now(), answersTaken()];
      await writeFile(pipeOf(task), '0\n');
      await until(() => answersTaken() > before);
      resumed.push((performance.now() - began) / 1000);
      await until(() => calls('review') > reviews);
    };
    await measure(`${part} killed, until the next agent runs`, 20, kill, async () => {
      await nextTask();
      ({ pids } = await stage.service());
    });
    // A worker outlives its server for long enough to take the answer itself.
    if (part === 'worker') row('worker killed, until the answer is taken', resumed.sort((a, b) => a - b)[ROUNDS >> 1]);
  }
  await measure('skip, typed, until its processes are gone', 2, () => untilGone('skip', String(task)), nextTask);
  await measure(
    'stop --now, typed, until all are gone',
    2,
    () => untilGone('stop', '--now'),
    () => sleep(0),
    1,
  );
});

async function measure(
  label: string,
  target: number,
  action: () => Promise<void>,
  between: () => Promise<void>,
  rounds = ROUNDS,
): Promise<void> {
  const times: number[] = [];
  while (times.length < rounds) {
    const began = performance.now();
    await action();
    times.push((performance.now() - began) / 1000);
    await between();
  }
  times.sort((a, b) => a - b);
  row(label, times[rounds >> 1], undefined, `worst ${times[rounds - 1].toFixed(2)} s, target ${target} s`);
}

async function until(holds: () => boolean): Promise<void> {
  for (const deadline = Date.now() + 60_000; !holds(); await sleep(10))
    if (Date.now() > deadline) throw new Error(`Never happened: ${holds}`);
}
