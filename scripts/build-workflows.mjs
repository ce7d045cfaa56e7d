import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFile } from 'atomically';
import { build } from 'esbuild';
import { cacheFile, readOptional, root } from './project.mjs';

const workflowsPath = join(root, 'src', 'workflows', 'index.ts');
const output = join(root, 'dist', 'workflows.js');

/** Bundles the workflows now, which saves every worker seconds of webpack as it starts. */
export async function buildWorkflows() {
  const inputs = await hashInputs();
  if (existsSync(output) && inputs === (await readOptional(cacheFile('workflows')))) return;
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  // Every workflow evaluates its modules anew, but for those that are preloaded.
  const { code } = await bundleWorkflowCode({
    workflowsPath,
    workflowInterceptorModules: [join(dirname(workflowsPath), 'runtime.ts')],
    preloadModules: ['zod'],
    logger: new DefaultLogger('WARN'),
  });
  await writeFile(output, code);
  await writeFile(cacheFile('workflows'), inputs);
}

async function hashInputs() {
  const options = { bundle: true, packages: 'external', format: 'esm', write: false };
  const { outputFiles } = await build({ ...options, absWorkingDir: root, entryPoints: [workflowsPath] });
  const others = ['package-lock.json', 'scripts/build-workflows.mjs'].map((file) => readOptional(join(root, file)));
  return createHash('sha256')
    .update([outputFiles[0].text, ...(await Promise.all(others))].join('\0'))
    .digest('hex');
}
