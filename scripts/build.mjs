// Builds the programs in dist/. With names as arguments, builds only those.
import { writeFile } from 'atomically';
import { build } from 'esbuild';

const programs = {
  nightshift: 'src/cli/main.ts',
  client: 'src/client.ts',
  worker: 'src/worker.ts',
  supervisor: 'src/service/supervisor.ts',
  runner: 'src/jobs/runner.ts',
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(programs);

const { outputFiles } = await build({
  entryPoints: Object.fromEntries(names.map((name) => [name, programs[name]])),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  write: false,
});
await Promise.all(outputFiles.map((file) => writeFile(file.path, file.text, { mode: 0o755 })));
