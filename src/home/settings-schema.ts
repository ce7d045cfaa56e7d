import { z } from 'zod';
import { settingsSchema } from '../domain/settings.js';

type Schema = z.core.JSONSchema.BaseSchema;

/** The JSON Schema of `nightshift.yaml`, as it is written. */
export const settingsJsonSchema = (): Schema =>
  z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7', override: addShorthands });

/** The keys that may stand below a path. A number in the path is a place in a list. */
export function keysAt(path: PropertyKey[], schema = settingsJsonSchema()): string[] {
  return [...new Set(schemasAt(path, schema).flatMap(({ properties = {} }) => Object.keys(properties)))];
}

export function schemasAt([step, ...rest]: PropertyKey[], schema: Schema): Schema[] {
  const forms = formsOf(schema);
  if (step === undefined) return forms;
  return forms.flatMap(({ properties, items }) => {
    const below = typeof step === 'number' ? items : properties?.[String(step)];
    return typeof below === 'object' ? schemasAt(rest, below as Schema) : [];
  });
}

const formsOf = (schema: Schema): Schema[] => [schema, ...(schema.anyOf ?? schema.oneOf ?? []).flatMap(formsOf)];

/** Zod describes only what a preprocessor gives, so each is asked which shorter forms it takes. */
function addShorthands({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: Schema }): void {
  const { def } = zodSchema._zod;
  if (def.type !== 'pipe' || def.in._zod.def.type !== 'transform') return;
  const takes = (value: unknown): boolean => z.safeParse(zodSchema, value).success;
  const full = { ...jsonSchema };
  const shorthands: Schema[] = [true, false].filter(takes).map((value) => ({ const: value }));
  if (full.type === 'array') shorthands.push(full.items as Schema);
  else if (full.type !== 'string' && takes('text')) shorthands.push({ type: 'string', minLength: 1 });
  else if (full.type === 'integer' && takes('80%')) shorthands.push({ type: 'string', pattern: '^\\d+\\s*%?$' });
  for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
  jsonSchema.anyOf = [full, ...shorthands];
}
