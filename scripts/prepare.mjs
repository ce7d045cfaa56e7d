// Builds the package for `npm pack`, and for an install from git.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheFile, fail, leaveNpm, readOptional, root, run } from './project.mjs';
import { setUp } from './set-up.mjs';

// npm builds a git URL with an inner `npm install`, which inherits --global and links the package to a temporary folder.
const { _PACOTE_NO_PREPARE_: gitUrl, npm_config_global: isGlobal } = process.env;
if (gitUrl && isGlobal === 'true') {
  fail(
    'npm cannot install a git URL globally when the package has to be built.',
    `Pack it first: npm install --global "./$(npm pack --silent '${gitUrl}')"`,
  );
}

// In a clone, each command builds for itself.
if (process.env.npm_command !== 'ci') {
  leaveNpm();
  await setUp();
  const retired = JSON.parse((await readOptional(cacheFile('retired.json'))) ?? '{}');
  for (const chunk of Object.keys(retired)) await rm(join(root, 'dist', 'chunks', chunk), { force: true });
  await rm(join(root, 'dist', 'types'), { recursive: true, force: true });
  const args = ['--emitDeclarationOnly', '--outDir', 'dist/types'];
  const status = await run(join(root, 'node_modules', '.bin', 'tsc'), args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) fail('The type declarations could not be built.');
}
