import { posix } from 'node:path';
import { commandsOf } from '../../shell/words.js';

type Scripts = Record<string, string>;

/** The commands of a package script, and of the other scripts that it calls by name. */
function commandsBehind(scripts: Scripts, name: string, seen = new Set<string>()): string[][] {
  if (!Object.hasOwn(scripts, name) || seen.has(name)) return [];
  seen.add(name);
  return commandsOf(scripts[name] ?? '').flatMap(([path = '', ...args]) => {
    const program = posix.basename(path);
    const called = /^(npm|pnpm|yarn|bun)$/.test(program) && args.find((arg) => !/^(-|run$|run-script$)/.test(arg));
    // What is passed on, such as `--watch=false`, may undo what that script says.
    const follows = called && !args.some((arg) => /^--(no-|run$|\w+=false$)/.test(arg));
    return [[program, ...args], ...(follows ? commandsBehind(scripts, called, seen) : [])];
  });
}

function watches(words: string[]): boolean {
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  const isOption = (word: string, at: number) => /^--watch(All)?(=(?!false)|$)/.test(word) && words[at + 1] !== 'false';
  const after = words.includes('vitest') ? words[words.indexOf('vitest') + 1] : undefined;
  return (
    words.some(isOption) ||
    after === 'watch' ||
    after === 'dev' ||
    has(/^nodemon$/) ||
    (has(/^(tsc|mocha|vitest|ava)$/) && has(/^-w$/))
  );
}

/** Whether a command waits for changes, or serves. */
export const isEndless = (words: string[]): boolean => words[0] !== 'echo' && watches(words);

/** Whether a command fixes what it finds, where a check would fail. */
export const rewritesFiles = (words: string[]): boolean =>
  words[0] !== 'echo' &&
  (words.some((word) => /^--(fix|write)(=|$)/.test(word)) ||
    (FORMATS.test(words.join(' ')) && !ONLY_LOOKS.test(words.join(' '))));

const FORMATS = /^(gofmt .*-w|go (fmt|generate|mod tidy)|cargo fmt|ruff format|black|isort)\b/;
const ONLY_LOOKS = / --?(check|diff|c)\b/;

const isPlaceholder = (words: string[]): boolean =>
  words[0] === 'echo' && words.join(' ').includes('no test specified');

/** On the base, nothing is affected. */
const onlyAffected = (words: string[]): boolean => words[0] === 'nx' && words[1] === 'affected';

const FAULTS = [isPlaceholder, rewritesFiles, isEndless, onlyAffected];

/** Whether a script is there, ends by itself, fixes nothing, and covers the whole project. */
export const isUsable = (scripts: Scripts, name: string): boolean =>
  Boolean(scripts[name]) && !commandsBehind(scripts, name).some((words) => FAULTS.some((hasFault) => hasFault(words)));

/** Whether a script is Jest alone and watching, so that more options can turn that off. */
export function isWatchingJest(script = ''): boolean {
  const [only = [], another] = commandsOf(script);
  return !another && (only[0] === 'jest' || (only[0] === 'react-scripts' && only[1] === 'test')) && watches(only);
}

/** Whether a script runs something whose name or arguments fit a pattern. */
export const runs = (script: string | undefined, pattern: RegExp): boolean =>
  commandsOf(script ?? '').some((words) => words[0] !== 'echo' && words.some((word) => pattern.test(word)));
