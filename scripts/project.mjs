// What the scripts share. It runs before anything is installed, so it imports only Node's own modules.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const cacheFile = (...path) => join(root, '.cache', ...path);
export const readOptional = (file) => readFile(file, 'utf8').catch(() => undefined);

/** How the user's npm reaches its registry, which our own installs still need after `leaveNpm`. */
export const npmNetwork = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^npm_config_(registry|\w*proxy|cafile|cache|offline|userconfig)$/.test(name),
  ),
);

/** Resolves to the exit status. */
export async function run(program, args, options) {
  const [status] = await once(spawn(program, args, { cwd: root, stdio: 'inherit', ...options }), 'exit');
  return status ?? 1;
}

export function fail(cause, repair) {
  console.error([cause, repair].filter(Boolean).join('\n'));
  process.exit(1);
}

/** Takes out of this process's environment what `npm run` put in. Returns the folder where the command was typed. */
export function leaveNpm() {
  const { env } = process;
  if (!env.npm_lifecycle_event) return process.cwd();
  const typedIn = env.INIT_CWD ?? process.cwd();
  // npm's entries come first and end with node-gyp's; a node_modules/.bin after that is the user's own.
  const path = (env.PATH ?? '').split(delimiter);
  env.PATH = path.slice(path.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter);
  const added = /^(npm_.*|INIT_CWD|NODE|COLOR)$/;
  for (const name of Object.keys(env)) if (added.test(name)) delete env[name];
  return typedIn;
}
