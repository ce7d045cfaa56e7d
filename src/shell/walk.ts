import { type Command, forEachChild, type ParsedScript, parse, type Redirection, type SyntaxNode } from 'unbash';
import { assign, runBuiltin } from './builtins.js';
import type { Call } from './call.js';
import { type Context, expand, expandParts, fieldsOf } from './expand.js';
import { outputOf } from './output.js';
import type { Scope, ShellFunction } from './scope.js';
import { isRunner } from './uses.js';
import { BREAK, type Choices, COMPUTED, combinations, OUTSIDE, ROOT, union } from './values.js';
import { unwrap } from './wrappers.js';

/** A command with each way in which it may run, or the reason why some of the script was not read. */
export type Event = { calls: Call[] } | { unread: string };

/** Yields the commands that it meets, and returns the lines that they may print. */
type Walk = Generator<Event, Choices>;

const MAX_STEPS = 50_000;
const MAX_DEPTH = 8;
const MAX_FUNCTION_WALKS = 4;

/**
 * The commands of a script in order, through every branch, loop, function and substitution. Nothing is run.
 * It goes no further than it is asked, so a sourced file can be walked in a call's scope before the next command.
 */
export function* walk(script: string, scope: Scope, { sourced = false } = {}): Walk {
  const output = yield* walkText(script, scope);
  // A trap, `xargs` or a computed name may call these.
  for (const [, defined] of sourced ? [] : scope.functions) {
    if (defined.walks > 0) continue;
    const later = scope.fork();
    later.deferred = true;
    yield* callFunction(defined, [OUTSIDE], later);
  }
  return output;
}

function* walkText(script: string, scope: Scope): Walk {
  const text = script.replaceAll('\r\n', '\n');
  const tree = parse(text);
  const fault = faultIn(tree);
  if (fault)
    yield { unread: `cannot be parsed (line ${text.slice(0, fault.pos).split('\n').length}: ${fault.message})` };
  return yield* walkNode(tree, scope);
}

function faultIn(node: SyntaxNode): NonNullable<ParsedScript['errors']>[number] | undefined {
  if (node.type === 'HereDoc' && !node.closing) return { pos: node.pos, message: 'unterminated heredoc' };
  let fault = node.type === 'Script' ? node.errors?.[0] : undefined;
  forEachChild(node, (child) => {
    fault ??= faultIn(child);
  });
  return fault;
}

function* walkNode(node: SyntaxNode, scope: Scope): Walk {
  if (++scope.shared.steps > MAX_STEPS) {
    yield { unread: 'runs too many commands to follow' };
    return [COMPUTED];
  }
  switch (node.type) {
    case 'Command':
      return yield* walkCommand(node, scope);
    case 'Script':
    case 'CompoundList':
      return yield* inOrder(node.commands, scope);
    case 'Statement':
      return yield* walkNode(node.command, node.background ? scope.fork() : scope);
    case 'Subshell':
      return yield* walkNode(node.body, scope.fork());
    case 'BraceGroup':
    case 'Coproc':
      return yield* walkNode(node.body, scope);
    case 'Function': {
      const [name, source] = [node.name.value, scope.get('BASH_SOURCE') ?? []];
      const earlier = scope.functions.get(name);
      // Branches may define one name twice, and the first must still be read.
      if (earlier?.walks === 0) scope.functions.set(`${name} ${scope.functions.size}`, earlier);
      scope.functions.set(name, { body: node.body, source, walks: 0, active: false, outputs: new Map() });
      return [];
    }
    case 'Pipeline': {
      if (node.commands.length === 1) return yield* inOrder(node.commands, scope);
      let input = scope.input;
      for (const command of node.commands) {
        const stage = scope.fork();
        stage.input = input;
        input = yield* walkNode(command, stage);
      }
      return input ?? [];
    }
    case 'AndOr': {
      let output = yield* inOrder(node.commands.slice(0, 1), scope);
      const rest = scope.fork();
      for (const [at, command] of node.commands.slice(1).entries()) {
        const walked = node.operators[at] === '||' ? eitherOf([[command]], rest) : walkNode(command, rest);
        output = union(output, yield* walked);
      }
      scope.merge(rest);
      return output;
    }
    case 'If':
      yield* walkNode(node.clause, scope);
      return yield* eitherOf(
        [[node.then], ...node.elif.map(({ clause, then }) => [clause, then]), node.else ? [node.else] : []],
        scope,
      );
    case 'Case':
      yield* substitute([node.word, ...node.items.flatMap(({ pattern }) => pattern)], scope);
      return yield* eitherOf(
        node.items.map(({ body }) => [body]),
        scope,
      );
    case 'For':
    case 'Select': {
      const context = yield* substitute(node.wordlist ?? [], scope);
      const items = node.wordlist?.flatMap((word) => expand(word, context)) ?? scope.get('@') ?? [];
      const values = [...new Set(items.flatMap(fieldsOf))];
      let output: Choices = [];
      for (const value of values.length > 0 ? values : [OUTSIDE]) {
        scope.set(node.name.value, [value]);
        output = union(output, yield* loop([node.body], scope));
      }
      return output;
    }
    case 'While':
      return yield* repeat([node.clause, node.body], scope);
    case 'ArithmeticFor':
      yield* substitute([node.initialize ?? [], node.test ?? [], node.update ?? []].flat(), scope);
      return yield* repeat([node.body], scope);
    case 'Redirected': {
      const context = yield* substitute(node.redirects, scope);
      const outer = scope.input;
      scope.input = inputOf(node.redirects, context).input ?? outer;
      const output = yield* walkNode(node.command, scope);
      scope.input = outer;
      return redirect(output, node.redirects, context);
    }
    default:
      yield* substitute([node], scope);
      return [];
  }
}

function* inOrder(nodes: readonly SyntaxNode[], scope: Scope): Walk {
  let output: Choices = [];
  for (const node of nodes) output = union(output, yield* walkNode(node, scope));
  return output;
}

function* eitherOf(branches: SyntaxNode[][], scope: Scope): Walk {
  let output: Choices = [];
  const forks: Scope[] = [];
  for (const nodes of branches) {
    const fork = scope.fork();
    forks.push(fork);
    output = union(output, yield* inOrder(nodes, fork));
  }
  for (const fork of forks) scope.merge(fork);
  return output;
}

function* loop(nodes: SyntaxNode[], scope: Scope): Walk {
  const round = scope.fork();
  round.looping = true;
  const output = yield* inOrder(nodes, round);
  scope.merge(round);
  return output;
}

/** A loop's second round may run what its first has put into a variable. */
function* repeat(nodes: SyntaxNode[], scope: Scope): Walk {
  const before = scope.shared.variedRuns;
  const output = yield* loop(nodes, scope);
  return scope.shared.variedRuns > before ? union(output, yield* loop(nodes, scope)) : output;
}

/** Walks the command and process substitutions within some nodes. */
function* substitute(nodes: readonly SyntaxNode[], scope: Scope): Generator<Event, Context> {
  const found: [SyntaxNode, ParsedScript][] = [];
  const search = (node: SyntaxNode): void => {
    if ('script' in node && node.script) found.push([node, node.script]);
    else forEachChild(node, search);
  };
  nodes.forEach(search);
  const printed = new Map<SyntaxNode, Choices>();
  for (const [node, script] of found) {
    const output = yield* walkNode(script, scope.fork());
    printed.set(node, output.length > 0 ? output : [COMPUTED]);
  }
  return { scope, printed };
}

function* walkCommand(node: Command, scope: Scope): Walk {
  const parts = [...node.prefix, ...(node.name ? [node.name] : []), ...node.suffix];
  const context = yield* substitute(parts, scope);
  const own = parts.filter((part) => part.type === 'Word' || part.type === 'Assignment');
  const choices = own.map((part) => {
    if (part.type === 'Word') return expand(part, context);
    // Before a program, an assignment holds for that program alone.
    const lasts = !node.name || part.pos > node.name.pos;
    return assign(part, context, lasts).map((value) => `${part.name}=${value.replaceAll(BREAK, ' ')}`);
  });
  const written = own.map((part) => (part.type === 'Word' ? part.value : part.text));
  const { input = scope.input, inputFile } = inputOf(node.redirects, context);
  const calls = combinations([scope.get('PWD') ?? [ROOT], ...choices]).map(
    ([cwd = ROOT, ...words]): Call => ({ words: words.flatMap(fieldsOf), written, node, cwd, input, inputFile, scope }),
  );

  scope.shared.steps += calls.length - 1;
  if (runsWhatVaries(written)) scope.shared.variedRuns += 1;

  let output: Choices = [];
  const plain: Call[] = [];
  for (const call of calls) {
    const aside = call === calls[0] ? undefined : scope.fork();
    if (aside) aside.deferred = true;
    const inner = walkWithin({ ...call, scope: aside ?? scope });
    if (!inner) plain.push(call);
    output = union(output, inner ? yield* inner : outputOf(unwrap(call.words).words, call.cwd, input));
    if (aside) scope.merge(aside);
  }
  if (plain.length > 0) yield { calls: plain };
  runBuiltin(plain, scope);
  return redirect(output, node.redirects, context);
}

function runsWhatVaries(written: string[]): boolean {
  const {
    words: [program = '', ...args],
    lead,
  } = unwrap(written);
  const isRun = (word: string): boolean => isRunner(word) || word.includes('/') || /^(\.|eval|cd|pushd)$/.test(word);
  const runs = isRun(program) || lead.includes('xargs') || args.some((arg) => isRunner(arg) || arg === '-exec');
  return /[$`]/.test(program) || (runs && written.some((word) => /[$`]/.test(word)));
}

/** The walk of a command that runs more of the same shell's code: a function, `eval` or `trap`. */
function walkWithin({ words, scope, input }: Call): Walk | undefined {
  const {
    words: [program = '', ...args],
    lead,
    env,
  } = unwrap(words);
  const defined = lead.includes('command') ? undefined : scope.functions.get(program);
  if (defined) return callFunction(defined, args, scope, { env, input });
  if (program === 'eval') return evaluate(args.join(' '), scope, false);
  if (program === 'trap' && args.length > 1) return evaluate(args[0] ?? '', scope, true);
  if (program === 'alias') return evaluate(args.map((arg) => arg.slice(arg.indexOf('=') + 1)).join('\n'), scope, true);
  return undefined;
}

function* evaluate(text: string, outer: Scope, deferred: boolean): Walk {
  const depth = outer.get('eval depth') ?? [];
  if (depth.length >= MAX_DEPTH) {
    yield { unread: 'nests `eval` too deeply to follow' };
    return [COMPUTED];
  }
  const scope = deferred ? outer.fork() : outer;
  scope.deferred ||= deferred;
  scope.set('eval depth', [...depth, String(depth.length)]);
  const output = yield* walkText(text, scope);
  scope.set('eval depth', depth);
  return output;
}

function* callFunction(
  defined: ShellFunction,
  args: string[],
  scope: Scope,
  { env = {}, input }: { env?: Record<string, string>; input?: Choices } = {},
): Walk {
  const { shared } = scope;
  const key = JSON.stringify([args, env, scope.get('PWD')]);
  const known = defined.outputs.get(key);
  // A helper that is called all over a script has shown what it does, unless new arguments can make it run more.
  const mayRunMore = !known && (defined.varies || args.some((arg) => /\.(ba|z|k)?sh$/.test(arg)));
  if (defined.active || (defined.walks >= MAX_FUNCTION_WALKS && !mayRunMore && !(defined.varies && isShallow(scope)))) {
    if (defined.varies) shared.variedRuns += 1;
    return known ?? [COMPUTED];
  }
  const variedBefore = shared.variedRuns;
  const inside = scope.fork();
  for (const [name, value] of Object.entries(env)) inside.set(name, [value]);
  inside.set('@', [args.join(BREAK)]);
  inside.set('BASH_SOURCE', defined.source);
  inside.input = input;
  defined.walks += 1;
  defined.active = true;
  const output = yield* walkNode(defined.body, inside);
  defined.active = false;
  defined.varies ||= shared.variedRuns > variedBefore;
  defined.outputs.set(key, output);
  scope.merge(inside, ['@', 'BASH_SOURCE']);
  return output;
}

/** Near a script's top level there are few calls, and each may come after a change of variables. */
const isShallow = ({ functions }: Scope): boolean => [...functions.values()].filter(({ active }) => active).length < 2;

function inputOf(redirects: readonly Redirection[], context: Context): Pick<Call, 'input' | 'inputFile'> {
  const last = redirects.findLast(({ operator }) => /^<(<[<-]?)?$/.test(operator));
  if (last?.type === 'HereDoc')
    return { input: last.body.parts ? expandParts(last.body.parts, context, true) : [last.body.text] };
  if (!last?.target) return {};
  const [part] = last.target.parts ?? [];
  if (part?.type === 'ProcessSubstitution') return { input: context.printed.get(part) };
  const choices = expand(last.target, context, true);
  return last.type === 'HereString' ? { input: choices } : { input: [COMPUTED], inputFile: choices[0] };
}

/** What is left of a command's output after its redirections. What goes to a file is kept, as that may be run later. */
function redirect(output: Choices, redirects: readonly Redirection[], context: Context): Choices {
  const last = redirects.findLast(
    ({ operator, descriptor }) =>
      operator.includes('>') && (!descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === 1)),
  );
  if (last?.type !== 'Redirect' || !last.target) return output;
  const { written } = context.scope.shared;
  for (const file of expand(last.target, context, true))
    if (last.operator !== '>&' && !file.startsWith('/dev/')) written.set(file, union(written.get(file) ?? [], output));
  return [];
}
