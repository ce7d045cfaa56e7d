import { parse, stringify } from 'yaml';
import { z } from 'zod';
import type { Denial } from '../domain/briefing.js';
import type { Profile } from '../home/profile.js';

const settingSchema = z.object({
  copy: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  sandbox: z.record(z.string(), z.union([z.array(z.union([z.string(), z.number()])), z.boolean()])).default({}),
});

/** One block for `nightshift.yaml` that lifts the refusals, or ''. Each key in it keeps what it already holds. */
export function settingsFor({ settings }: Profile, denials: Denial[]): string {
  const wanted = denials.flatMap(({ setting }) =>
    setting ? (settingSchema.safeParse(parse(setting)).data ?? []) : [],
  );
  const copy = wanted.flatMap((setting) => setting.copy);
  const env = wanted.flatMap((setting) => Object.entries(setting.env));
  const additions = wanted.flatMap((setting) => Object.entries(setting.sandbox));
  const current = Object.entries(settings.sandbox || {}).filter(([, value]) => String(value ?? '') !== '');
  const sandbox: Record<string, unknown> = {};
  for (const [key, value] of [...current, ...additions]) {
    sandbox[key] = Array.isArray(value) ? [...new Set([sandbox[key] ?? [], value].flat())] : value;
  }
  const block = {
    ...(copy.length > 0 && { copy: [...new Set([...settings.copy, ...copy])] }),
    ...(env.length > 0 && { env: { ...settings.env, ...Object.fromEntries(env) } }),
    ...(additions.length > 0 && { sandbox }),
  };
  return Object.keys(block).length > 0 ? stringify(block) : '';
}

export const refusedCalls = (denials: Denial[]): string =>
  `The sandbox did not let the project ${[...new Set(denials.map(({ call }) => call))].slice(0, 10).join('; ')}.`;

/** For a night's record, which must not hold the block: that repeats the user's `env`. */
export const pointToDoctor = (denials: Denial[]): string =>
  refusedCalls(denials) +
  (denials.some(({ setting }) => setting) ? ' `nightshift doctor` prints the settings that allow it.' : '');
