import type { z } from 'zod';
import { keysAt } from './settings-schema.js';

const MOST = 5;

/** What is wrong with some settings, by key and value. */
export const explainFaults = ({ issues }: z.ZodError): string =>
  issues
    .flatMap((issue) => explain(issue))
    .slice(0, MOST)
    .join('; ');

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
  return [
    `${path.join('.') || 'the whole file'} is ${value} (${issue.message.replace(/^Invalid (input:|discriminator value\.) /, '')})`,
  ];
}
