import type { Recipes } from './call.js';
import { matcherOf } from './locate.js';
import { escapeMake, expandMake, indexOutside, stemOf, wordsIn } from './make-text.js';
import { type Choices, hasGap, OUTSIDE, ROOT, union } from './values.js';

interface Rule {
  needs: string[];
  lines: string[];
}

const ASSIGNMENT = /^((?:(?:export|override|private)\s+)*)([^\s:#=+?!]+)\s*(:{0,3}|[?+!])=\s*(.*)/s;
const MAX_GOALS = 5000;

/** The rules and variables of a Makefile and of those that it includes. Both sides of a conditional count. */
export class Makefile {
  readonly #rules = new Map<string, Rule>();
  readonly #variables = new Map<string, Choices>();
  readonly #given = new Set<string>();
  readonly #exported = new Set<string>();
  /** What runs as the file is read. */
  readonly #early: string[] = [];
  #makesRules = false;

  constructor(cwd: string, args: string[] = [], env: Record<string, string> = {}) {
    const builtIn = { ...env, MAKE: 'make', SHELL: 'sh', RM: 'rm -f', CC: 'cc', CURDIR: cwd, MAKEFILE_LIST: '' };
    for (const [name, value] of Object.entries(builtIn)) this.#variables.set(name, [value]);
    for (const [, , name = '', , value = ''] of args.flatMap((arg) => [ASSIGNMENT.exec(arg) ?? []])) {
      if (!name) continue;
      this.#variables.set(name, [value]);
      this.#given.add(name);
    }
  }

  /** Yields the name of each file that it includes, which is to be read before it goes on. */
  *read(text: string, path = 'Makefile'): Generator<string> {
    this.#assign('MAKEFILE_LIST', '+', path, false);
    let open: Rule[] = [];
    let conditionals = 0;
    const lines = text.split(/(?<!\\)\n/).values();
    for (const raw of lines) {
      if (raw.startsWith('\t') && open.length > 0) {
        for (const rule of open) rule.lines.push(raw.slice(1).replaceAll('\\\n\t', '\\\n'));
        continue;
      }
      const line = withoutComment(raw.replaceAll('\\\n', ' ')).trim();
      const [directive = '', ...rest] = wordsIn(line.replace(/^(export|override) +(?=define )/, ''));
      const [, modifiers = '', name, operator = '', value = ''] = ASSIGNMENT.exec(line) ?? [];
      if (/^if(n?eq|n?def)\b/.test(directive)) conditionals++;
      else if (directive === 'endif') conditionals--;
      else if (directive === 'else') continue;
      else if (directive === 'define') this.#assign(rest[0] ?? '', '', linesUntilEndef(lines), conditionals > 0);
      else if (name) {
        this.#assign(name, operator, value, conditionals > 0);
        if (modifiers.includes('export')) this.#exported.add(name);
      } else if (/^[-s]?include$/.test(directive)) yield* this.#words(rest.join(' '));
      else if (directive === 'export') for (const each of rest) this.#exported.add(each);
      else if (indexOutside(line, ':') > 0) open = this.#addRule(line);
      if (line.includes('$(eval ')) this.#makesRules = true;
      if (line.includes('$(shell ')) this.#early.push(line.slice(line.indexOf('$(shell ')));
    }
  }

  get targets(): string[] {
    return [...this.#rules.keys()];
  }

  recipes(args: string[]): Recipes {
    const goals = args.filter((arg) => !ASSIGNMENT.test(arg) && arg !== OUTSIDE && !/^\d+$/.test(arg));
    const { targets } = this;
    const [chosen] = this.#words(this.#variables.get('.DEFAULT_GOAL')?.[0] ?? '');
    const first = chosen ?? targets.find((name) => !/^\.[^/]*$|%/.test(name)) ?? '';
    const scripts = this.#early.map((text) => this.#expand(firstReference(text)).map((command) => `: ${command}`));
    const reached = new Set<string>();
    const reach = (goal: string): void => {
      if (reached.has(goal) || reached.add(goal).size > MAX_GOALS || goal.length > 500) return;
      for (const { rule, stem } of this.#rulesFor(goal)) {
        const needs = rule.needs.map((need) => need.split('%').join(stem));
        needs.forEach(reach);
        const automatic = { '@': goal, '<': needs[0] ?? '', '^': needs.join(' '), '?': needs.join(' '), '*': stem };
        const lines = this.#rules.has('.ONESHELL') ? [rule.lines.join('\n')] : rule.lines;
        for (const line of lines) scripts.push(this.#expand(line, automatic).map(withoutPrefixes));
      }
    };
    const named = goals.flatMap((goal) => (hasGap(goal) ? targets.filter(matcherOf(goal)) : goal));
    const known = named.filter((goal) => this.#rulesFor(goal).length > 0);
    (known.length > 0 ? known : [first]).forEach(reach);
    const hidden =
      this.#makesRules && [...named, ...reached].find((goal) => !/[./$]/.test(goal) && !this.#rules.has(goal));
    const exported = [...this.#exported, ...this.#given].map((name) => [name, this.#expand(`$(${name})`)[0] ?? '']);
    return {
      scripts,
      env: Object.fromEntries(exported.map(([name, value = '']) => [name, value.replace(/\$[({].*[)}]/s, OUTSIDE)])),
      unread: hidden ? `may make the rule for ${hidden} with \`eval\`` : undefined,
    };
  }

  #rulesFor(goal: string): { rule: Rule; stem: string }[] {
    const own = this.#rules.get(goal);
    const patterns = own?.lines.length
      ? []
      : [...this.#rules].flatMap(([target, rule]) => {
          const stem = target.includes('%') && (target !== '%' || !own) ? stemOf(target, goal) : undefined;
          return stem === undefined ? [] : [{ rule: target === '%' ? { ...rule, needs: [] } : rule, stem }];
        });
    return [...(own ? [{ rule: own, stem: goal }] : []), ...patterns];
  }

  #addRule(line: string): Rule[] {
    const colon = indexOutside(line, ':');
    const rest = line.slice(colon).replace(/^:+\s*/, '');
    const [, , name, operator = '', value = ''] = ASSIGNMENT.exec(rest) ?? [];
    if (name) {
      this.#assign(name, operator === '?' ? '' : operator, value, true);
      return [];
    }
    const semicolon = indexOutside(rest, ';');
    const needs = semicolon < 0 ? rest : rest.slice(0, semicolon);
    // A static pattern rule has the pattern of its targets before a second colon.
    const second = indexOutside(needs, ':');
    const wanted = this.#words(needs.slice(second + 1)).filter((need) => need !== '|');
    return this.#words(line.slice(0, colon)).map((target) => {
      const rule = this.#rules.get(target) ?? { needs: [], lines: [] };
      const stem = second < 0 ? '%' : (stemOf(needs.slice(0, second).trim(), target) ?? '');
      rule.needs.push(...wanted.map((need) => need.split('%').join(stem)));
      if (semicolon >= 0) rule.lines.push(rest.slice(semicolon + 1));
      this.#rules.set(target, rule);
      return rule;
    });
  }

  #assign(name: string, operator: string, text: string, conditional: boolean): void {
    const earlier = this.#variables.get(name);
    if (this.#given.has(name) || (operator === '?' && earlier && !conditional)) return;
    let values = [operator === '!' ? `$(shell ${text})` : text];
    if (operator.startsWith(':')) values = this.#expand(text).map(escapeMake);
    if (operator === '+' && earlier) values = earlier.map((value) => `${value} ${text}`);
    this.#variables.set(name, union(values, conditional ? (earlier ?? []) : []));
  }

  #expand(text: string, automatic: Record<string, string> = {}): Choices {
    return expandMake(text, (name) =>
      Object.hasOwn(automatic, name) ? [escapeMake(automatic[name] ?? '')] : this.#variables.get(name),
    );
  }

  /** The names in a list. What a command would print is not known here, and is left out. */
  #words(text: string): string[] {
    return [...new Set(this.#expand(text).flatMap((list) => wordsIn(list.replace(/\$\( .* \)/s, ''))))];
  }
}

/** The targets of one Makefile, without those of the files that it includes. */
export function targetsOf(text: string): string[] {
  const makefile = new Makefile(ROOT);
  Array.from(makefile.read(text));
  return makefile.targets;
}

function withoutComment(line: string): string {
  const at = indexOutside(line.replaceAll('\\#', '  '), '#');
  return at < 0 ? line : line.slice(0, at);
}

function firstReference(text: string): string {
  const end = indexOutside(text, ' \t),"\'');
  return end < 0 ? text : text.slice(0, end);
}

function linesUntilEndef(lines: Iterator<string>): string {
  const body: string[] = [];
  for (let line = lines.next(); !line.done && line.value.trim() !== 'endef'; line = lines.next()) body.push(line.value);
  return body.join('\n');
}

/** Make reads `@`, `-` and `+` at the start of a line itself. */
const withoutPrefixes = (script: string): string => script.replace(/(?<!\\\n)^[ \t]*[@+-][ \t@+-]*/gm, '');
