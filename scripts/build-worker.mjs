// Temporal's SDK is bundled into the workers, which shortens their start, and so each recovery.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { root } from './project.mjs';

const sdk = createRequire(createRequire(import.meta.url).resolve('@temporalio/worker'));

const leaveOut = {
  name: 'leave-out',
  setup(build) {
    build.onResolve({ filter: /^\.\/releases\/.*\.node$/ }, ({ path }) => ({
      path: `@temporalio/core-bridge/${path.slice(2)}`,
      external: true,
    }));
    // It brings webpack, and the workflows are bundled already.
    build.onResolve({ filter: /\/bundler\.js$/ }, ({ path }) => ({ path, external: true }));
  },
};

const options = {
  plugins: [leaveOut],
  minifyWhitespace: true,
  lineLimit: 200,
  define: { __dirname: 'import.meta.dirname' },
  logOverride: { 'require-resolve-not-external': 'silent' },
};

// The SDK looks for these beside its own code.
const BESIDE = ['./workflow-log-interceptor.js', 'source-map/lib/mappings.wasm'];

export function buildWorkers(bundle) {
  const copy = async (name) => writeFile(join(root, 'dist', name.split('/').at(-1)), await readFile(sdk.resolve(name)));
  return Promise.all([
    bundle('worker', 'src/worker.ts', options),
    bundle('guest', 'src/guest.ts', options),
    ...BESIDE.map(copy),
  ]);
}
