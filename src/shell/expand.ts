import type { ParameterExpansionPart, SyntaxNode, Word, WordPart } from 'unbash';
import type { Scope } from './scope.js';
import { BREAK, type Choices, COMPUTED, concatenate, hasGap, OUTSIDE, union } from './values.js';

/** What words are expanded with: the variables, and what each of their command substitutions printed. */
export interface Context {
  scope: Scope;
  printed: Map<SyntaxNode, Choices>;
}

/** What a word may become. Globs and braces stay as they are. `quoted` keeps values from being split into words. */
export function expand(word: Word, context: Context, quoted = false): Choices {
  return word.parts ? expandParts(word.parts, context, quoted) : [word.value];
}

export const expandParts = (parts: readonly WordPart[], context: Context, quoted: boolean): Choices =>
  concatenate(parts.map((part) => expandPart(part, context, quoted)));

export const fieldsOf = (text: string): string[] => text.split(BREAK).filter(Boolean);

function expandPart(part: WordPart, context: Context, quoted: boolean): Choices {
  const split = (choices: Choices): Choices => (quoted ? choices : choices.map((text) => splitWords(text, context)));
  switch (part.type) {
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, context, true);
    case 'SimpleExpansion':
      return split(lookUp(part.text.slice(1), context.scope) ?? [OUTSIDE]);
    case 'ParameterExpansion':
      return split(expandParameter(part, context));
    case 'CommandExpansion':
      return split(context.printed.get(part) ?? [COMPUTED]);
    case 'ProcessSubstitution':
      return [COMPUTED];
    case 'ArithmeticExpansion':
      return [OUTSIDE];
    case 'BraceExpansion':
    case 'ExtendedGlob':
      return [part.text];
    default:
      return [part.value];
  }
}

function splitWords(text: string, { scope }: Context): string {
  const separators = (scope.get('IFS') ?? []).join('').match(/[,:;|]/g) ?? [];
  return separators.reduce((rest, each) => rest.replaceAll(each, BREAK), text.replace(/\s+/g, BREAK));
}

function lookUp(name: string, scope: Scope): Choices | undefined {
  if (!/^[1-9]\d*$/.test(name)) return scope.get(name === '*' ? '@' : name);
  // A loop may shift any argument into this place.
  const args = (scope.get('@') ?? []).flatMap((all) =>
    fieldsOf(all).slice(Number(name) - 1, scope.looping ? undefined : Number(name)),
  );
  return args.length > 0 ? union(args) : undefined;
}

function expandParameter({ parameter, prefix, index, operation }: ParameterExpansionPart, context: Context): Choices {
  if (prefix) return [prefix === '#' ? OUTSIDE : COMPUTED];
  const whole = lookUp(parameter, context.scope);
  const known = whole && index ? elementsOf(whole, index.value) : whole;
  const values = known ?? [OUTSIDE];
  const operand = (word: Word): Choices => expand(word, context, true);
  switch (operation?.type) {
    case undefined:
      return values;
    case 'Default': {
      if (operation.operator.endsWith('?')) return values;
      if (operation.operator.endsWith('+')) return union(operand(operation.operand), ['']);
      const set = known?.filter(Boolean) ?? [];
      // A variable that a branch sets may also be unset, so the default still counts.
      const choices = union(
        set,
        operand(operation.operand).filter((text) => set.length === 0 || text !== OUTSIDE),
      );
      if (operation.operator.endsWith('=')) context.scope.set(parameter, choices);
      return choices;
    }
    case 'Remove': {
      const patterns = operand(operation.operand);
      return union(...values.map((value) => patterns.map((pattern) => remove(value, operation.operator, pattern))));
    }
    case 'Slice':
      if (parameter !== '@' || !/^\d+$/.test(operation.offset.value)) break;
      return values.map((all) =>
        fieldsOf(all)
          .slice(Number(operation.offset.value) - 1)
          .join(BREAK),
      );
  }
  return values.map((value) => (value === OUTSIDE ? OUTSIDE : COMPUTED));
}

function elementsOf(arrays: Choices, index: string): Choices {
  if (index === '@' || index === '*') return arrays;
  const elements = arrays.flatMap((array) => (index === '0' ? fieldsOf(array).slice(0, 1) : fieldsOf(array)));
  return elements.length > 0 ? union(elements) : [''];
}

/** `${value%pattern}` and its kin, for a pattern with one `*` at most. */
function remove(value: string, operator: string, pattern: string): string {
  if (value === OUTSIDE) return value;
  const [head = '', tail, more] = pattern.split('*');
  if (more !== undefined || hasGap(pattern) || /[?[]/.test(pattern)) return COMPUTED;
  const longest = operator.length === 2;
  if (operator.startsWith('%')) {
    if (!value.endsWith(tail ?? head)) return value;
    const rest = value.slice(0, value.length - (tail ?? head).length);
    const at = tail === undefined ? rest.length : longest ? rest.indexOf(head) : rest.lastIndexOf(head);
    return at < 0 ? value : rest.slice(0, at);
  }
  if (!value.startsWith(head)) return value;
  const rest = value.slice(head.length);
  if (tail === undefined) return rest;
  const at = longest ? rest.lastIndexOf(tail) : rest.indexOf(tail);
  return at < 0 ? value : rest.slice(at + tail.length);
}
