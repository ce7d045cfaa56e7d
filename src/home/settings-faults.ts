import type { z } from 'zod';
import { settingsSchema } from '../domain/settings.js';
import { keysAt } from './settings-schema.js';

const MOST = 5;
const KINDS: Record<string, string> = {
  object: 'keys with values, as in {key: value}',
  record: 'keys with values, as in {key: value}',
  array: 'a list, as in [one, two]',
  string: 'text',
  number: 'a plain number',
  int: 'a whole number',
  boolean: 'true or false',
};

/** What is wrong with some settings, by key and value, if anything. */
export const findFaults = (written: unknown): string | undefined =>
  settingsSchema
    .safeParse(written, { reportInput: true, error: inYamlWords })
    .error?.issues.flatMap((issue) => explain(issue))
    .slice(0, MOST)
    .join('; ');

/** Zod speaks of JavaScript's types. */
function inYamlWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') return `expected ${KINDS[issue.expected] ?? issue.expected}`;
  if (issue.code === 'invalid_value') return `expected ${issue.values.join(' or ')}`;
  if (issue.code === 'too_big') return `expected at most ${issue.maximum}`;
  if (issue.code !== 'too_small') return undefined;
  if (issue.origin !== 'number') return 'expected a value';
  return `expected ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
}

function explain(issue: z.core.$ZodIssue, outer: PropertyKey[] = []): string[] {
  const path = [...outer, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    const unknown = issue.keys.slice(0, MOST).map((key) => [...path, key.slice(0, 80)].join('.'));
    const known = keysAt(path).filter((key) => !issue.keys.includes(key));
    return [`unknown key ${unknown.join(', ')} (the keys there are ${known.join(', ')})`];
  }
  // Of `false` or a map, a map was meant.
  const meant =
    issue.code === 'invalid_union'
      ? issue.errors.find(([first]) => first?.code !== 'invalid_value' || first.path.length > 0)
      : undefined;
  if (meant) return meant.flatMap((inner) => explain(inner, path));
  // For an unknown `kind`, zod reports the whole agent.
  const key = issue.code === 'invalid_union' ? issue.discriminator : undefined;
  const input = key ? (issue.input as Record<string, unknown>)[key] : issue.input;
  const value = input === undefined ? 'missing' : JSON.stringify(input).slice(0, 80);
  return [`${path.join('.') || 'the whole file'} is ${value} (${issue.message})`];
}
