import { posix } from 'node:path';
import { unwrap } from './shell.js';

/** What one simple command sets going. Paths are as the command spells them. */
export type Use =
  /** `bare` is given no input of its own, as a checker is and the product under test seldom is. */
  | { kind: 'script'; path: string; bare: boolean; shell: boolean }
  /** Configuration, or code that is loaded ahead of the program. */
  | { kind: 'option'; path: string }
  | { kind: 'module'; name: string }
  | { kind: 'shell'; text: string }
  | { kind: 'cd'; folder: string }
  | { kind: 'package'; manifest: string; folder: string; names: string[]; everywhere: boolean }
  | { kind: 'make'; files: string[]; folder: string; goals: string[] };

const SHELL = /^((ba|z|da|k)?sh|source|\.)$/;
const INTERPRETER =
  /^(node|tsx|ts-node|zx|bun|deno|python[\d.]*|ruby|perl|php|pwsh|lua|elixir|rscript|coverage|go|dart)$/i;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|composer|npm-run-all|run-[sp]|turbo|lerna|nx)$/;
const WORKSPACES = /^(-r|--recursive|-w|-ws|--workspaces?|workspaces?|-F|--filter)(=|$)/;
const LIFECYCLE = ['install', 'prepare', 'post-install-cmd', 'post-autoload-dump'];
const LOADS =
  /^(-c|-r|--(config(-file)?|rcfile|require|import|preload|(experimental-)?loader|(test-)?reporter|env-file|(global-?)?setup\w*))$/i;

export function usesOf(words: string[]): Use[] {
  const [program = '', ...args] = unwrap(words);
  const name = posix.basename(program);
  const options = optionsOf(words.flatMap((word) => (/^\w+=|^--[\w-]+=/.test(word) ? word.split(/[= ]/) : word)));
  if (name === 'cd' || name === 'pushd') return [{ kind: 'cd', folder: args[0] ?? '.' }];
  if (name === 'for') return args.filter((arg) => /\.(ba)?sh$/.test(arg)).map((path) => script(path, [], true));
  if (name === 'concurrently') return args.map((arg) => ({ kind: 'shell', text: arg.replace(/^(\w+):/, '$1 run ') }));
  if (/^(g?make|just)$/.test(name)) return [makeUse(name, args)];
  return [
    ...(/^(pip[\d.]*|cp|rm|grep|wc|test|\[+|(ba|z)?sh)$/.test(name) ? [] : options),
    ...(program.includes('/') ? [script(program, args, false)] : []),
    ...(PACKAGE_MANAGER.test(name) ? packageUses(name, args) : []),
    ...(SHELL.test(name) || INTERPRETER.test(name) ? interpreterUses(name, args) : []),
  ];
}

const script = (path: string, args: string[], shell: boolean): Use => ({
  kind: 'script',
  path,
  bare: /^(test|check|lint|ci|\$@|)$/.test(args[0] ?? ''),
  shell,
});

const optionsOf = (words: string[]): Use[] =>
  words.flatMap((path, at) =>
    LOADS.test(words[at - 1] ?? '') && /^[^\s(]*\.\w+$|^\.\//.test(path) ? [{ kind: 'option', path }] : [],
  );

function interpreterUses(name: string, args: string[]): Use[] {
  const shell = SHELL.test(name);
  if (/^(go|dart|deno|coverage)$/.test(name) && args[0] !== 'run') return [];
  for (const [at, arg] of args.entries()) {
    const next = args[at + 1] ?? '';
    if (shell && /^-\w*c$/.test(arg)) return [{ kind: 'shell', text: next }];
    if (arg === '-m') return [{ kind: 'module', name: next }, ...usesOf(args.slice(at + 1))];
    // These name files to check or hold code of their own; neither runs a script.
    if (shell ? arg === '-n' : /^(-[celp]|--(test|check|eval|print)|test)$/.test(arg)) return [];
    const isValue = LOADS.test(args[at - 1] ?? '') || /^-(\w*o|[WXI])$/.test(args[at - 1] ?? '');
    if (!arg.startsWith('-') && arg !== 'run' && !isValue) return [script(arg, args.slice(at + 1), shell)];
  }
  return [];
}

function packageUses(name: string, args: string[]): Use[] {
  const words = args.filter((arg) => !arg.startsWith('-'));
  const installs = words.length === 0 || words.some((word) => /^(ci|i|install)$/.test(word));
  const use: Use = {
    kind: 'package',
    manifest: name === 'composer' ? 'composer.json' : 'package.json',
    folder: optionValue(args, /^(--prefix|--cwd|--dir|-C)$/) ?? '.',
    names: [...words.map((word) => (word === 't' ? 'test' : word)), ...(installs ? LIFECYCLE : [])],
    everywhere: installs || /^(turbo|lerna|nx)$/.test(name) || args.some((arg) => WORKSPACES.test(arg)),
  };
  // Yarn and pnpm also run programs: `yarn tsx scripts/check.ts`.
  return [use, ...(INTERPRETER.test(args[0] ?? '') ? usesOf(args) : [])];
}

function makeUse(name: string, goals: string[]): Use {
  const file = optionValue(goals, /^(-f|--(make|just)?file)$/);
  const usual = name === 'just' ? ['justfile', 'Justfile', '.justfile'] : ['GNUmakefile', 'makefile', 'Makefile'];
  return { kind: 'make', files: file ? [file] : usual, folder: optionValue(goals, /^(-C|--directory)$/) ?? '.', goals };
}

function optionValue(args: string[], option: RegExp): string | undefined {
  const words = args.flatMap((arg) => arg.split('='));
  return words.find((_, at) => option.test(words[at - 1] ?? ''));
}
