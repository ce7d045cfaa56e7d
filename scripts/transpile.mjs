import { writeFile } from 'atomically';
import { build } from 'esbuild';
import { cacheFile, root } from './project.mjs';

/** Makes a TypeScript file runnable, and returns the path of the result. */
export async function transpile(file) {
  const outfile = cacheFile(file.replace(/\.ts$/, '.mjs'));
  const options = { bundle: true, packages: 'external', format: 'esm', platform: 'node', write: false };
  const { outputFiles } = await build({ ...options, absWorkingDir: root, entryPoints: [file], outfile });
  await writeFile(outfile, outputFiles[0].text);
  return outfile;
}
