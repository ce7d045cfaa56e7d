import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { parse } from 'yaml';
import type { z } from 'zod';
import { messageOf, Refusal } from '../domain/refusal.js';
import { settingsSchema } from '../domain/settings.js';
import { readFromDefaultBranch } from '../git/locate.js';
import type { Repo } from '../git/run.js';

const NAME = 'nightshift.yaml';
const MOST_BYTES = 1_000_000;
const REPAIR = `Correct ${NAME}; docs/settings.md lists every key.`;

/** The settings that flags can override. */
export interface Overrides {
  parallel?: number;
  adversarial?: string;
  limits?: { cost?: number; tasks?: number };
}

/** `nightshift.yaml` as written, checked, with the flags applied. */
export async function readSettings(repo: Repo, { limits, ...overrides }: Overrides = {}): Promise<unknown> {
  const written = parseSettings(await settingsBytes(repo));
  const merged = { ...written, ...given(overrides), limits: { ...(written.limits as object), ...given(limits ?? {}) } };
  check(merged, 'A flag', 'See: nightshift start --help');
  return merged;
}

export function parseSettings(bytes: Uint8Array): Record<string, unknown> {
  let written: unknown;
  try {
    // A key with nothing after it, as when its lines are commented out, is absent.
    written = parse(legacyHookDecode(bytes, 'utf-8'), (_, value) => value ?? undefined, {
      merge: true,
      logLevel: 'error',
    });
  } catch (error) {
    throw new Refusal(`${NAME} is not valid YAML: ${messageOf(error).split(':\n')[0]}.`, REPAIR);
  }
  check(written ?? {}, NAME, REPAIR);
  return (written ?? {}) as Record<string, unknown>;
}

async function settingsBytes(repo: Repo): Promise<Uint8Array> {
  const file = join(repo.repo, NAME);
  if (!existsSync(file)) {
    if (existsSync(join(repo.repo, 'nightshift.yml'))) {
      throw new Refusal(
        `The settings are in nightshift.yml, but only ${NAME} is read.`,
        `Run: mv nightshift.yml ${NAME}`,
      );
    }
    return (await readFromDefaultBranch(repo, NAME)) ?? new Uint8Array();
  }
  const stats = await stat(file);
  if (!stats.isFile() || stats.size > MOST_BYTES) throw new Refusal(`${NAME} must be a file of at most 1 MB.`, REPAIR);
  return readFile(file);
}

function check(written: unknown, subject: string, repair: string): void {
  const { error } = settingsSchema.safeParse(written, { reportInput: true });
  if (error)
    throw new Refusal(
      `${subject}: ${error.issues
        .flatMap((issue) => explain(issue))
        .slice(0, 5)
        .join('; ')}.`,
      repair,
    );
}

function explain(issue: z.core.$ZodIssue, outer: PropertyKey[] = []): string[] {
  const path = [...outer, ...issue.path];
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => `unknown key ${[...path, key].join('.')}`);
  // Of `false` or a map, a map was meant.
  const meant =
    issue.code === 'invalid_union'
      ? issue.errors.find(([first]) => first?.code !== 'invalid_value' || first.path.length > 0)
      : undefined;
  if (meant) return meant.flatMap((inner) => explain(inner, path));
  const value = issue.input === undefined ? 'missing' : JSON.stringify(issue.input).slice(0, 80);
  return [`${path.join('.') || 'the whole file'} is ${value} (${issue.message.replace(/^Invalid input: /, '')})`];
}

const given = (values: object): object =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
