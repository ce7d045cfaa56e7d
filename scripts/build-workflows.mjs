import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { build } from 'esbuild';
import { cacheFile, readOptional, root } from './project.mjs';

const source = (name) => join(root, 'src', 'workflows', name);
const built = (name) => join(root, 'dist', name);

const bundles = {
  'workflows.js': { workflowInterceptorModules: [source('runtime.ts')] },
  // For a server that others can reach.
  'workflows-encrypted.js': {
    workflowInterceptorModules: [source('runtime.ts'), source('require-key.ts')],
    failureConverterPath: source('failure-converter.ts'),
  },
};

/** Bundles the workflows now, which saves every worker seconds of webpack as it starts. */
export async function buildWorkflows() {
  // Clients and workers load it with `require`.
  const { outputFiles } = await build({ ...plain, format: 'cjs', entryPoints: [source('failure-converter.ts')] });
  await writeFile(built('failure-converter.cjs'), outputFiles[0].text);

  const inputs = await hashInputs();
  const isBuilt = Object.keys(bundles).every((name) => existsSync(built(name)));
  if (isBuilt && inputs === (await readOptional(cacheFile('workflows')))) return;
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  for (const [name, options] of Object.entries(bundles)) {
    const { code } = await bundleWorkflowCode({
      ...options,
      workflowsPath: source('index.ts'),
      // Every workflow evaluates its modules anew, but for those that are preloaded.
      preloadModules: ['zod'],
      logger: new DefaultLogger('WARN'),
    });
    await writeFile(built(name), code);
  }
  await writeFile(cacheFile('workflows'), inputs);
}

const plain = { absWorkingDir: root, bundle: true, packages: 'external', write: false };

async function hashInputs() {
  const entryPoints = ['index.ts', 'runtime.ts', 'require-key.ts', 'failure-converter.ts'].map(source);
  const { outputFiles } = await build({ ...plain, format: 'esm', outdir: 'unused', entryPoints });
  const others = ['package-lock.json', 'scripts/build-workflows.mjs'].map((file) => readOptional(join(root, file)));
  return createHash('sha256')
    .update([...outputFiles.map(({ text }) => text), ...(await Promise.all(others))].join('\0'))
    .digest('hex');
}
