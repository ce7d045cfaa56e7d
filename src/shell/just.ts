import { posix } from 'node:path';
import type { Recipes } from './call.js';
import { COMPUTED, OUTSIDE } from './values.js';
import { isShellScript } from './words.js';

interface Recipe {
  parameters: { name: string; many: boolean; fallback?: string }[];
  needs: { name: string; args: string[] }[];
  lines: string[];
}

const STRING = /"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`/.source;
const TOKEN = new RegExp(`${STRING}|[\\w-]+(?:\\(\\))?|\\S`, 'g');
const HEADER = new RegExp(`^@?([\\w-]+)((?:${STRING}|[^:"'\`])*):(?!=)([^#]*)`);
const PARAMETER = new RegExp(`([*+]?)\\$?([\\w-]+)(?:\\s*=\\s*(${STRING}|\\([^)]*\\)|[\\w-]+))?`, 'g');
const MAX_DEPTH = 12;

/** The recipes and variables of a justfile and of those that it imports. */
export class Justfile {
  readonly #recipes = new Map<string, Recipe>();
  readonly #variables = new Map<string, string>();
  readonly #exported: string[] = [];
  #hasModules = false;

  constructor(private readonly cwd: string) {}

  get names(): string[] {
    return [...this.#recipes.keys()];
  }

  /** Yields the name of each file that it imports. */
  *read(text: string, path: string): Generator<string> {
    let open: Recipe | undefined;
    for (const line of text.split(/(?<!\\)\n/)) {
      const [, imported] = /^import\??\s+["'](.*)["']/.exec(line) ?? [];
      const [, keyword, variable, value = ''] = /^(?:(export|alias|set)\s+)?([\w-]+)\s*:=(.*)/s.exec(line) ?? [];
      const [, name, parameters = '', needs = ''] = HEADER.exec(line.replaceAll('\\\n', ' ')) ?? [];
      if (/^(\s|$)/.test(line)) open?.lines.push(line);
      else if (/^mod\?? +[\w-]+( +["']|$)/.test(line)) this.#hasModules = true;
      else if (imported) yield posix.join(posix.dirname(path), imported);
      else if (variable && keyword === 'alias')
        this.#recipes.set(variable, { parameters: [], needs: needsIn(value), lines: [] });
      else if (variable) {
        this.#variables.set(variable, value);
        if (keyword === 'export') this.#exported.push(variable);
      } else if (name) {
        // One name may have a recipe for each system.
        open = this.#recipes.get(name) ?? { parameters: [], needs: [], lines: [] };
        open.parameters = [...parameters.matchAll(PARAMETER)].map(([, many, name = '', fallback]) => ({
          name,
          many: Boolean(many),
          fallback,
        }));
        open.needs.push(...needsIn(needs));
        this.#recipes.set(name, open);
      }
    }
  }

  recipes(args: string[]): Recipes {
    const found: Recipes = { scripts: [], env: {} };
    for (const name of this.#exported) found.env[name] = this.#evaluate(name, new Map()).replace(/\$\(.*\)/s, OUTSIDE);
    for (const value of this.#variables.values())
      for (const token of value.match(TOKEN) ?? []) if (token.startsWith('`')) found.scripts.push([`: ${token}`]);
    const reached = new Set<string>();
    const reach = (name: string, given: string[], depth: number): void => {
      const recipe = this.#recipes.get(name);
      const key = JSON.stringify([name, given]);
      if (!recipe && this.#hasModules) found.unread = `may have the recipe ${name} in a module`;
      if (!recipe || reached.has(key) || depth > MAX_DEPTH) return;
      reached.add(key);
      const bound = new Map<string, string>();
      for (const [at, { name, many, fallback }] of recipe.parameters.entries()) {
        const value = many ? given.slice(at).join(' ') : given[at];
        bound.set(name, value || (fallback ? this.#evaluate(fallback, bound) : ''));
      }
      for (const need of recipe.needs)
        reach(
          need.name,
          need.args.map((arg) => this.#evaluate(arg, bound)),
          depth + 1,
        );
      const indent = /^\s*/.exec(recipe.lines.find((line) => line.trim()) ?? '')?.[0] ?? '';
      const lines = recipe.lines
        .filter((line, at) => at > 0 || line.trim())
        .map((line) => line.replace(indent, '').replace(/\{\{(.*?)\}\}/g, (_, text) => this.#evaluate(text, bound)));
      if (!lines[0]?.startsWith('#!')) found.scripts.push(...lines.map((line) => [line.replace(/^\s*[@-]+/, '')]));
      else if (isShellScript('', lines[0])) found.scripts.push([lines.join('\n')]);
      else found.unread = `has the recipe ${name} in another language`;
    };
    const rest = args.filter((arg) => !/^[\w-]+=/.test(arg));
    if (rest.length === 0) rest.push(...[...this.#recipes.keys()].slice(0, 1));
    for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
      const parameters = this.#recipes.get(name)?.parameters ?? [];
      reach(name, rest.splice(0, parameters.some(({ many }) => many) ? rest.length : parameters.length), 0);
    }
    return found;
  }

  /** Strings and names, joined by `+` or `/`. Any other expression is a gap. */
  #evaluate(expression: string, bound: Map<string, string>, depth = 0): string {
    const fallback = /^\s*env(?:_var_or_default)?\([^,]*,(.*)\)\s*$/s.exec(expression)?.[1];
    if (/^\s*env(_var)?\([^,]*\)\s*$/.test(expression)) return OUTSIDE;
    const tokens: string[] = (fallback ?? expression).match(TOKEN) ?? [];
    const parts = tokens.slice(0, tokens.includes('#') ? tokens.indexOf('#') : undefined).map((token) => {
      if (/^["']./s.test(token)) return token.slice(1, -1);
      if (/^`./s.test(token)) return `$( ${token.slice(1, -1)} )`;
      if (token === '/') return token;
      if (/^[+()]$/.test(token)) return '';
      if (/^(justfile|invocation|source)_dir(ectory)?\(\)$/.test(token)) return this.cwd;
      if (token === 'just_executable()') return 'just';
      if (token.endsWith('()')) return OUTSIDE;
      const value = depth < MAX_DEPTH ? this.#variables.get(token) : undefined;
      return bound.get(token) ?? (value && this.#evaluate(value, new Map(), depth + 1));
    });
    return parts.includes(undefined) ? COMPUTED : parts.join('');
  }
}

function needsIn(text: string): Recipe['needs'] {
  return [...text.matchAll(/\(([\w-]+)([^)]*)\)|[\w-]+/g)].map(([whole, name = whole, args = '']) => ({
    name,
    args: args.match(TOKEN) ?? [],
  }));
}
