import { join } from 'node:path';
import type { Word } from 'unbash';
import type { Base } from '../../boundary/base.js';
import { shellWord } from '../../domain/shell-word.js';
import type { Call } from '../../shell/call.js';
import { Scope } from '../../shell/scope.js';
import { walk } from '../../shell/walk.js';
import { unwrap } from '../../shell/wrappers.js';
import type { ResultFile } from '../readers/files.js';
import type { Invocation, Runner, SecondRun, Step } from './runner.js';
import { type Place, PROBE, stepsOfCall } from './steps.js';

/** A check as it is really run. */
export interface Adjusted {
  command: string;
  /** A variable whose name ends in `OPTS` is added to. */
  env: Record<string, string>;
  /** The options that were added. */
  options: string[];
  results: (ResultFile & { config?: string })[];
  secondRun?: SecondRun;
}

interface Edit {
  pos: number;
  end: number;
  text: string;
}

interface Run {
  /** Where the runners write their results. */
  folder: string;
  second: boolean;
}

/** Each `npm run` on the way to a runner uses up one `--`. */
const DASHES = [[], ['--'], ['--', '--'], ['--', '--', '--']];

/**
 * Makes a check's runners go on past a failure, and write their results to files.
 * Without a `run`, it changes only the runners that would stop.
 */
export async function adjust(files: Base, command: string, run?: Run): Promise<Adjusted> {
  const adjusted: Adjusted = { command, env: {}, options: [], results: [] };
  const place = { files, depth: 0, caller: command };
  const edits = new Map<number, Edit[]>();
  for (const event of walk(command, Scope.start())) {
    for (const call of 'calls' in event ? event.calls : []) {
      const steps = await stepsOfCall(place, call);
      const words = 'calls' in event && event.calls.length === 1 ? wordsIn(command, call) : [];
      const end = words.at(-1)?.end;
      const reached = end === undefined ? undefined : await reach(place, call);
      for (const step of steps) await addVariables(adjusted, step, step.line === reached?.line, run);
      if (end === undefined || !reached || edits.has(end) || !(run || reached.opaque)) continue;
      edits.set(end, await editsFor(adjusted, reached, words, run));
    }
  }
  for (const { pos, end, text } of [...edits.values()].flat().sort((a, b) => b.pos - a.pos))
    adjusted.command = adjusted.command.slice(0, pos) + text + adjusted.command.slice(end);
  return adjusted;
}

/** A call's words, if they stand in the command itself, and not in a text that it evaluates. */
function wordsIn(command: string, { node }: Call): Word[] {
  const words = [...(node.name ? [node.name] : []), ...node.args].filter((word) => word.type === 'Word');
  return words.every(({ pos, end, text }) => command.slice(pos, end) === text) ? words : [];
}

type Reached = NonNullable<Step['known']> & Pick<Step, 'line' | 'opaque'> & { direct: boolean; dashes: string[] };

/** The runner that gets the words appended to a call, and what must come before them. */
async function reach(place: Place, call: Call): Promise<Reached | undefined> {
  const usesScripts = /^(npm|pnpm)$/.test(unwrap(call.words).words[0] ?? '');
  for (const dashes of usesScripts ? DASHES : [[]]) {
    const steps = await stepsOfCall(place, { ...call, words: [...call.words, ...dashes, PROBE] });
    const step = steps.find(({ probed }) => probed !== undefined);
    if (!step?.known) continue;
    const direct = step.probed === 0;
    // What follows `--` is not the runner's, and only in a direct call can an option go before it.
    if (!direct && step.known.invocation.args.includes('--')) return undefined;
    return { ...step.known, line: step.line, opaque: step.opaque, direct, dashes };
  }
  return undefined;
}

async function editsFor(adjusted: Adjusted, reached: Reached, words: Word[], run?: Run): Promise<Edit[]> {
  const { runner, invocation, direct, dashes } = reached;
  const args = words.slice(Math.max(1, words.length - invocation.args.length));
  const separator = direct ? args.find(({ value }) => value === '--') : undefined;
  const own = args.filter(({ pos }) => !separator || pos < separator.pos);
  const isDropped = (values: string[], at: number): boolean =>
    direct &&
    [values[at], /^(\d+|true|false)$/.test(values[at] ?? '') && values[at - 1]].some(
      (word) => word && runner.drops?.test(word),
    );
  const values = own.map(({ value }) => value);
  const left = { ...invocation, args: invocation.args.filter((_, at, all) => !isDropped(all, at)) };
  const options = await optionsFor(adjusted, runner, left, run);
  const pos = words.findLast((word) => !separator || word.pos < separator.pos)?.end ?? 0;
  const text = options.length > 0 ? ` ${[...dashes, ...options].map(shellWord).join(' ')}` : '';
  const drops = own.filter((_, at) => isDropped(values, at)).map(({ pos, end }) => ({ pos, end, text: '' }));
  return [...drops, { pos, end: pos, text }];
}

async function optionsFor(adjusted: Adjusted, runner: Runner, invocation: Invocation, run?: Run) {
  const options = (await runner.options?.(invocation)) ?? [];
  if (run?.second) options.push(...((await runner.secondRun?.(invocation))?.options ?? []));
  if (run && runner.reporter) {
    const { format, config } = runner.reporter;
    const file = join(run.folder, `${adjusted.results.length + 1}.${format}`);
    const reporting = await runner.reporter.options(invocation, file);
    if (reporting.length > 0) adjusted.results.push({ format, file, cwd: invocation.folder, config: config?.(file) });
    options.push(...reporting);
  }
  adjusted.options.push(...options);
  return options;
}

/** Variables also reach a runner behind make, a shell script or a workspace. */
async function addVariables(adjusted: Adjusted, { known, scripts = [] }: Step, reached: boolean, run?: Run) {
  if (!known) return;
  const { runner, invocation } = known;
  Object.assign(adjusted.env, await runner.env?.(invocation));
  const secondRun = await runner.secondRun?.(invocation);
  adjusted.secondRun ??= secondRun;
  if (run?.second) Object.assign(adjusted.env, secondRun?.env);
  const name = runner.optionsVariable;
  if (name && !reached && !adjusted.env[name])
    adjusted.env[name] = (await optionsFor(adjusted, runner, invocation, run)).map(shellWord).join(' ');
  for (const step of scripts.flat()) await addVariables(adjusted, step, false, run);
}
