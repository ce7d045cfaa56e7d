import { execFileSync } from 'node:child_process';
import { appendFileSync, constants, fdatasyncSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { jobFiles } from '../folder.js';
import type { Launch } from '../launch.js';

export interface Output {
  /** The job's standard output and standard error. */
  descriptors: number[];
  /** All that it printed, of which no more than its bound is stored. */
  bytes(): number;
  /** The last line of standard output that is not blank. */
  lastLine(): string;
  closedWithin(ms: number): Promise<boolean>;
  flush(): void;
}

const TAIL_BYTES = 8 * 2 ** 20;

/** Real pipes: `echo > /dev/stderr` would truncate a file, and fails on the sockets that Node calls pipes. */
export function captureOutput({ folder, temp, mergeOutput, lastLine, bounds }: Launch): Output {
  const names = mergeOutput ? (['stdout'] as const) : (['stdout', 'stderr'] as const);
  execFileSync('mkfifo', names, {
    cwd: temp,
    stdio: 'ignore',
    env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' },
  });
  const tail: Buffer[] = [];
  let tailBytes = 0;
  let bytes = 0;
  const keep = (chunk: Buffer): void => {
    tail.push(chunk);
    tailBytes += chunk.length;
    // Only a line break with text after it starts a new last line.
    const restarts = chunk.toString('latin1').trimEnd().includes('\n');
    while (tail.length > 1 && (restarts || tailBytes > TAIL_BYTES)) tailBytes -= tail.shift()?.length ?? 0;
  };
  const streams = names.map((name) => {
    const file = openSync(jobFiles(folder)[name], 'a');
    const fd = openSync(join(temp, name), constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(join(temp, name), 'w');
    const reader = new Socket({ fd, writable: false }).on('data', (chunk) => {
      if (bytes < bounds.output) appendFileSync(file, chunk.subarray(0, bounds.output - bytes));
      bytes += chunk.length;
      if (lastLine && name === 'stdout') keep(chunk);
    });
    return { file, writer, closed: new Promise((resolve) => reader.on('close', resolve)) };
  });
  const writers = streams.map(({ writer }) => writer);
  return {
    descriptors: mergeOutput ? [...writers, ...writers] : writers,
    bytes: () => bytes,
    lastLine() {
      const text = Buffer.concat(tail).toString().trimEnd();
      return text.slice(text.lastIndexOf('\n') + 1);
    },
    closedWithin: (ms) =>
      new Promise((resolve) => {
        setTimeout(resolve, ms, false);
        void Promise.all(streams.map(({ closed }) => closed)).then(() => resolve(true));
      }),
    flush() {
      for (const { file } of streams) fdatasyncSync(file);
    },
  };
}
