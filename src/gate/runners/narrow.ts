import { posix } from 'node:path';
import type { Base } from '../../boundary/base.js';
import { foldersOf } from '../../boundary/places.js';
import { shellWord } from '../../domain/shell-word.js';
import { Scope } from '../../shell/scope.js';
import { hasGap, ROOT } from '../../shell/values.js';
import { unwrap } from '../../shell/wrappers.js';
import { hasOwnHome, withOwnHome } from '../own-home.js';
import type { Step } from './runner.js';
import { mayRunTests, stepsOf } from './steps.js';

/** A command that runs some of a check's test files, and nothing else but the builds before them. */
export interface Narrowed {
  command: string;
  files: string[];
}

/** Calls a check's runners directly, on those of `wanted` that they run. That it works has still to be seen. */
export async function narrow(files: Base, check: string, wanted: string[]): Promise<Narrowed | undefined> {
  const left = new Set(wanted);
  const steps = await stepsOf({ files, depth: 0, caller: check }, check, Scope.start());
  const parts = await narrowSteps(steps, left);
  if (!parts.length || parts.some(hasGap)) return undefined;
  const command = [...new Set(parts)].join(' && ');
  return {
    command: hasOwnHome(check) ? withOwnHome(command) : command,
    files: wanted.filter((file) => !left.has(file)),
  };
}

const BUILDS =
  /\b(tsc(?!.* --noEmit)|tsup|tsdown|tshy|unbuild|babel|webpack|rollup|esbuild|swc|build|compile|generate)\b/;

/** A runner of scripts is one too, where it runs only builds. */
const isBuild = (step: Step): boolean =>
  BUILDS.test(step.line) && (!step.known || (step.scripts !== undefined && !mayRunTests(step)));

/** Takes the files that it finds a runner for out of `left`. */
async function narrowSteps(steps: Step[], left: Set<string>): Promise<string[]> {
  const parts: string[] = [];
  let builds: string[] = [];
  for (const step of steps) {
    const { known, call, scripts = [] } = step;
    const own: string[] = [];
    // A member that lies in another has its own tests.
    for (const script of scripts.toSorted((a, b) => depthOf(b) - depthOf(a)))
      own.push(...(await narrowSteps(script, left)));
    const { selection } = known?.runner ?? {};
    const runnable = [...left].filter((file) => selection?.files.test(file));
    const selected = known && runnable.length > 0 ? await selection?.select(known.invocation, runnable) : undefined;
    if (known && call && selected?.files.length) {
      const program = call.words.slice(0, call.words.length - known.invocation.args.length);
      own.push(written([...withoutCoverage(program), ...selected.args], call.folder));
      for (const file of selected.files) left.delete(file);
    }
    if (own.length > 0) parts.push(...builds, ...own);
    if (own.length > 0) builds = [];
    else if (call && isBuild(step)) builds.push(written(call.words, call.folder));
  }
  return parts;
}

const depthOf = (script: Step[]): number => script[0]?.call?.folder.length ?? 0;

/** A share of the tests falls short of any threshold. */
function withoutCoverage(words: string[]): string[] {
  const { lead, words: program } = unwrap(words);
  const at = lead.findIndex((word) => /^(c8|nyc)$/.test(word));
  return at < 0 ? words : [...lead.slice(0, at), ...lead.slice(at).filter(isAssignment), ...program];
}

const isAssignment = (word: string): boolean => /^\w+=/.test(word);

/** The words as a command of their own, which finds the programs that a package script would. */
function written(words: string[], folder: string): string {
  const root = posix.relative(folder, '.') || '.';
  const count = words.findIndex((word) => !isAssignment(word));
  const spelled = words
    .map((word) => word.replaceAll(ROOT, root))
    .map((word, at) => (at < count ? word.replace(/=(.*)/s, (_, value) => `=${shellWord(value)}`) : shellWord(word)));
  const folders = new Set([folder, ...foldersOf(folder)]);
  const bins = [...folders].map((each) => `$PWD/${posix.join(posix.relative(folder, each), 'node_modules/.bin')}`);
  const command = [`PATH="${bins.join(':')}:$PATH"`, ...spelled].join(' ');
  return folder === '.' ? command : `(cd ${shellWord(`./${folder}`)} && ${command})`;
}
