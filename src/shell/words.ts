import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import type { Call } from './call.js';
import { inRepository, resolve } from './locate.js';
import { Scope } from './scope.js';
import { usesOf } from './uses.js';
import { walk } from './walk.js';
import { unwrap } from './wrappers.js';

const MAX_DEPTH = 4;

/** Also those of a script that it quotes, as for `bash -c`. */
function callsOf(script: string, scope = Scope.start(), depth = 0): Call[] {
  const calls = [...walk(script, scope)].flatMap((event) => ('calls' in event ? event.calls : []));
  const quotedBy = (call: Call): Call[] =>
    usesOf(call).flatMap((use) => (use.kind === 'shell' ? callsOf(use.text, call.scope.spawn(use), depth + 1) : []));
  return depth < MAX_DEPTH ? calls.flatMap((call) => [call, ...quotedBy(call)]) : calls;
}

/** The program and arguments of each command in a script, without wrappers such as `env` or `npx`. */
export const commandsOf = (script: string): string[][] =>
  callsOf(script)
    .map(({ words }) => unwrap(words).words)
    .filter((words) => words.length > 0);

/** Every word of a command, with paths as git spells them. */
export function pathsNamedBy(command: string): string[] {
  const paths = callsOf(command).flatMap(({ words, cwd, inputFile }) =>
    [...words, ...(inputFile ? [inputFile] : [])].flatMap((word) => [
      word.replace(/^\.\//, ''),
      ...inRepository(resolve(cwd, word)),
    ]),
  );
  return [...new Set(paths)];
}

/** Adds an option to the end of each command in a script whose program and arguments `wanted` accepts. */
export function withOption(script: string, option: string, wanted: (words: string[]) => boolean): string {
  const found: Command[] = [];
  const search = (node: SyntaxNode): void => {
    if (node.type === 'Command') found.push(node);
    // Positions between backticks may count from another start.
    if (node.type !== 'Script' || node.source === undefined) forEachChild(node, search);
  };
  search(parse(script));
  const ends = found.flatMap(({ name, args }) => {
    const own = [...(name ? [name] : []), ...args];
    const words = own.map((word) => (word.type === 'Word' ? word.value : word.text));
    return wanted(unwrap(words).words) ? (own.at(-1)?.end ?? []) : [];
  });
  return ends.sort((a, b) => b - a).reduce((text, end) => `${text.slice(0, end)} ${option}${text.slice(end)}`, script);
}

export const isShellScript = (path: string, text: string): boolean =>
  /\.(ba|z|k)?sh$/.test(path) || /^#!.*sh\b/.test(text);
