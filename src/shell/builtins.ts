import type { Assignment } from 'unbash';
import type { Call } from './call.js';
import { type Context, expand, fieldsOf } from './expand.js';
import { resolve } from './locate.js';
import type { Scope } from './scope.js';
import { BREAK, type Choices, COMPUTED, combinations, concatenate, OUTSIDE, ROOT, union } from './values.js';
import { unwrap } from './wrappers.js';

/** The value that an assignment gives. If it `lasts`, the scope keeps it. */
export function assign({ name, value, append, index }: Assignment, context: Context, lasts: boolean): Choices {
  const isList = value.type === 'ArrayValue';
  const withoutKey = (element: string): string => element.replace(/^\[[^\]]*\]=/, '');
  const given = isList
    ? combinations(value.elements.map((word) => expand(word, context).map(withoutKey))).map((words) =>
        words.join(BREAK),
      )
    : expand(value, context, true);
  const earlier = append || index ? context.scope.get(name) : undefined;
  const choices = earlier ? concatenate([earlier, [isList || index ? BREAK : ''], given]) : given;
  if (lasts) context.scope.set(name, choices);
  return choices;
}

/** Changes the scope as the shell's own commands do. `calls` are the ways in which one command may run. */
export function runBuiltin(calls: Call[], scope: Scope): void {
  const changes = new Map<string, Choices>();
  for (const { words, cwd, input } of calls)
    for (const [name, choices] of changesBy(unwrap(words).words, cwd, input, scope))
      changes.set(name, union(changes.get(name) ?? [], choices));
  for (const [name, choices] of changes) scope.set(name, choices);
}

function changesBy(
  [program, ...args]: string[],
  cwd: string,
  input: Choices | undefined,
  scope: Scope,
): [string, Choices][] {
  const operands = args.filter((arg) => !/^-./.test(arg));
  const names = operands.filter((arg) => /^\w+$/.test(arg));
  const lines = (input ?? [OUTSIDE]).flatMap((text) => text.split('\n')).filter(Boolean);
  const stack = scope.get('folder stack') ?? [''];
  const moveTo = (folders: Choices): [string, Choices][] => [
    ['OLDPWD', [cwd]],
    ['PWD', folders],
  ];
  switch (program) {
    case 'cd':
      return moveTo(operands[0] === '-' ? (scope.get('OLDPWD') ?? [ROOT]) : [resolve(cwd, operands[0] ?? OUTSIDE)]);
    case 'pushd':
      return [...moveTo([resolve(cwd, operands[0] ?? '.')]), ['folder stack', stack.map((rest) => cwd + BREAK + rest)]];
    case 'popd':
      return [...moveTo(stack.map((all) => fieldsOf(all)[0] ?? cwd)), ['folder stack', drop(stack, 1)]];
    case 'shift':
      return [['@', drop(scope.get('@') ?? [], Number(operands[0] ?? 1) || 1)]];
    case 'set':
      if (args.includes('--')) return [['@', [args.slice(args.indexOf('--') + 1).join(BREAK)]]];
      return /^[^-+]/.test(args[0] ?? '') ? [['@', [args.join(BREAK)]]] : [];
    case 'read': {
      const values = names.length > 1 ? lines.flatMap((line) => [line, ...line.split(/\s+/)]) : lines;
      return (names.length > 0 ? names : ['REPLY']).map((name) => [name, values.length > 0 ? values : [COMPUTED]]);
    }
    case 'mapfile':
    case 'readarray':
      return [[names.at(-1) ?? 'MAPFILE', [lines.join(BREAK)]]];
    case 'printf':
      return args[0] === '-v' ? [[args[1] ?? '', [COMPUTED]]] : [];
    case 'export':
    case 'local':
    case 'declare':
    case 'readonly':
      // The parser takes a quoted assignment for a plain word.
      return Object.entries(unwrap(operands).env)
        .filter(([name]) => !scope.get(name))
        .map(([name, value]) => [name, [value]]);
    default:
      return [];
  }
}

const drop = (lists: Choices, count: number): Choices => lists.map((all) => fieldsOf(all).slice(count).join(BREAK));
