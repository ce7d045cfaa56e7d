import type { Verdict } from '../domain/verdict.js';

export interface Options {
  repo: string;
  json?: boolean;
}

/** A command's result: its one JSON value with `--json`, else its text. */
export function print({ json }: { json?: boolean }, value: unknown, text: string): void {
  const output = json ? JSON.stringify(value, null, 2) : text.trimEnd();
  if (output) process.stdout.write(`${output}\n`);
}

/** Progress and errors, on stderr. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Text on the way to a result, which must stay off stdout with `--json`. */
export function show({ json }: { json?: boolean }, text: string): void {
  if (text) (json ? process.stderr : process.stdout).write(`${text.trimEnd()}\n`);
}

/** Verdicts on stderr. There are usually none, and then no renderer is loaded. */
export async function sayVerdicts(verdicts: Verdict[]): Promise<void> {
  if (verdicts.length > 0) say((await import('../report/terminal.js')).renderVerdicts(verdicts));
}
