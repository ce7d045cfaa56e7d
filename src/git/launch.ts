import { fork } from 'node:child_process';
import { packageFile } from '../home/paths.js';
import { type GitResult, runProgram } from './program.js';

/** Starts git: from this process, until `useLauncher` is called. */
export let launch = runProgram;

/** For a process that is large and runs git often. It ends if its launcher does, and is then started again. */
export function useLauncher(): void {
  const launcher = fork(packageFile('dist', 'launcher.js'), {
    cwd: '/',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
  });
  const waiting = new Map<number, (result: GitResult) => void>();
  let count = 0;
  launcher.on('exit', () => process.exit(1));
  launcher.on('message', ({ id, result }: { id: number; result: GitResult }) => {
    waiting.get(id)?.(result);
    waiting.delete(id);
  });
  launch = (order) =>
    new Promise((resolve) => {
      waiting.set(++count, resolve);
      launcher.send({ id: count, order });
    });
}
