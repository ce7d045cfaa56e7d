import type { SyntaxNode } from 'unbash';
import { BREAK, type Choices, ROOT, union } from './values.js';

export interface ShellFunction {
  body: SyntaxNode;
  /** The script that defines it. */
  source: Choices;
  walks: number;
  active: boolean;
  /** What it runs may depend on its arguments or on variables. */
  varies?: boolean;
  /** What it printed, by its arguments and folder. */
  outputs: Map<string, Choices>;
}

/** What all the scripts that one command starts have in common. */
interface Shared {
  /** The text of the files that they write, by name. */
  written: Map<string, Choices>;
  steps: number;
  /** Counts the commands so far that run something which a variable names. */
  variedRuns: number;
}

/** What a shell knows at one point of a script. Its arguments are the variable `@`, and its folder is `PWD`. */
export class Scope {
  readonly #own = new Map<string, Choices>();
  /** What arrives on standard input, where that is known. */
  input: Choices | undefined;
  /** In a `while` or `for` loop. */
  looping: boolean;
  /** Off the script's main line: in a trap, in a function that nothing is seen to call, or in a second way to call one. */
  deferred: boolean;

  private constructor(
    private readonly parent: Scope | undefined,
    readonly functions: Map<string, ShellFunction>,
    readonly shared: Shared,
  ) {
    this.input = parent?.input;
    this.looping = parent?.looping ?? false;
    this.deferred = parent?.deferred ?? false;
  }

  /** A new shell in the repository's root. */
  static start(env: Record<string, string> = {}): Scope {
    const scope = new Scope(undefined, new Map(), { written: new Map(), steps: 0, variedRuns: 0 });
    const all = { npm_execpath: 'npm', ...env, PWD: ROOT, 0: 'bash', '@': '' };
    for (const [name, value] of Object.entries(all)) scope.set(name, [value]);
    return scope;
  }

  get(name: string): Choices | undefined {
    return this.#own.get(name) ?? this.parent?.get(name);
  }

  set(name: string, choices: Choices): void {
    this.#own.set(name, union(choices));
  }

  /** A subshell: what it sets is lost, unless it is merged. */
  fork(): Scope {
    return new Scope(this, this.functions, this.shared);
  }

  /** Takes in a fork that may or may not have run. */
  merge(fork: Scope, except: string[] = []): void {
    for (const [name, choices] of fork.#own)
      if (!except.includes(name)) this.set(name, union(choices, this.get(name) ?? []));
  }

  /** The shell of another process, started in `cwd`. */
  spawn({ cwd, script, args = [], env = {} }: Spawn): Scope {
    const scope = new Scope(this, new Map(), this.shared);
    for (const [name, value] of Object.entries(env)) scope.set(name, [value]);
    scope.set('PWD', [cwd]);
    scope.set('@', [args.join(BREAK)]);
    for (const name of ['0', 'BASH_SOURCE']) scope.set(name, [script ?? 'bash']);
    return scope;
  }
}

export interface Spawn {
  cwd: string;
  script?: string;
  args?: string[];
  env?: Record<string, string>;
}
