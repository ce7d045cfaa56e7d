import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import * as z from 'zod/mini';
import { ifExists } from '../home/files.js';
import { identitySchema } from '../home/identity.js';
import { type Env, homeDir } from '../home/paths.js';

const variables = z.record(z.string(), z.string());

const launchSchema = z.object({
  node: z.string(),
  supervisor: z.string(),
  worker: z.string(),
  /** The program for a new embedded database. */
  temporal: z.optional(z.string()),
  /** All that the service's processes get of the shell's environment. */
  env: variables,
  /** The settings of an existing server, which then takes the embedded one's place. */
  external: z.optional(z.object({ address: z.string(), namespace: z.string(), variables })),
});
/** What the last command asked to have running. */
export type Launch = z.infer<typeof launchSchema>;

const stateSchema = z.object({
  /** The supervisor that wrote this. */
  supervisor: identitySchema,
  edition: z.string(),
  /** What the worker runs on, and starts its jobs with. */
  node: z.optional(z.string()),
  embedded: z.boolean(),
  service: z.object({
    address: z.string(),
    namespace: z.string(),
    ui: z.optional(z.string()),
    queue: z.string(),
    /** Set where others can reach the server, so that payloads are encrypted. It decrypts them for a Web UI. */
    codec: z.optional(z.string()),
  }),
  /** As `portsByName` reads them. */
  ports: z.array(z.number()),
  server: z.optional(identitySchema),
  /** Differs whenever a running server would not be the one asked for. */
  serverEdition: z.optional(z.string()),
  worker: z.optional(identitySchema),
  problem: z.optional(z.object({ part: z.string(), cause: z.string(), repair: z.optional(z.string()) })),
});
/** What is running. Only the supervisor writes it. */
export type State = z.infer<typeof stateSchema>;
export type Service = State['service'];
export const isEncrypted = ({ codec }: Service): boolean => codec !== undefined;
export type Part = 'server' | 'worker';

export const serviceFile = (env: Env, ...path: string[]): string => join(homeDir(env), 'service', ...path);
export const logFile = (env: Env, name: Part | 'supervisor'): string => serviceFile(env, `${name}.log`);
/** While this file exists, nothing revives the service. */
export const stoppedFile = (env: Env): string => serviceFile(env, 'stopped');

export const readLaunch = (env: Env): Promise<Launch | undefined> => read(env, 'launch.json', launchSchema);
export const readState = (env: Env): Promise<State | undefined> => read(env, 'state.json', stateSchema);
export const saveLaunch = (env: Env, launch: Launch): Promise<void> => save(env, 'launch.json', launch);
export const saveState = (env: Env, state: State): Promise<void> => save(env, 'state.json', state);

/** A shell like this one, in which the service of `home` is asked for just as it last ran. */
export async function shellOfService(env: Env, home: string): Promise<Env> {
  const own = { ...env, NIGHTSHIFT_HOME: home };
  const launch = await readLaunch(own);
  if (!launch) return own;
  const kept = Object.entries(own).filter(([name]) => !name.startsWith('TEMPORAL_'));
  return { ...Object.fromEntries(kept), ...launch.external?.variables };
}

/** A missing or damaged file is simply written anew. */
async function read<T>(env: Env, name: string, schema: z.ZodMiniType<T>): Promise<T | undefined> {
  const text = await ifExists(readFile(serviceFile(env, name), 'utf8'));
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

const save = (env: Env, name: string, value: unknown): Promise<void> =>
  writeFile(serviceFile(env, name), JSON.stringify(value, undefined, 2), { mode: 0o600, fsyncWait: false });
