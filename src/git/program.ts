import { execFile } from 'node:child_process';
import type { Env } from '../home/paths.js';

export interface Order {
  args: string[];
  cwd: string;
  env: Env;
  input?: string | Uint8Array;
  encoding: 'utf8' | 'latin1';
  timeout: number;
}

export interface GitResult {
  /** Absent when git did not start, timed out or was killed. */
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/** Not through execa, which costs more than most of our git commands do. */
export function runProgram({ args, input, ...options }: Order): Promise<GitResult> {
  return new Promise<GitResult>((resolve) => {
    const child = execFile('git', args, { ...options, maxBuffer: 500_000_000 }, (error, stdout, stderr) => {
      const exitCode = error ? (typeof error.code === 'number' ? error.code : undefined) : 0;
      const why = exitCode === undefined ? (error?.message ?? '') : '';
      resolve({ exitCode, stdout: trimmed(stdout), stderr: trimmed(stderr) || why });
    });
    // Git may end before it has read its input, which its status then explains.
    child.stdin?.on('error', () => {}).end(input);
  }).catch((error) => ({ exitCode: undefined, stdout: '', stderr: String(error) }));
}

const trimmed = (text: string): string => (text.endsWith('\n') ? text.slice(0, text.endsWith('\r\n') ? -2 : -1) : text);
