import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/home/paths.js';
import { tempDir } from './repo.js';

/** Gives the CLI of a copy of the built package, with each of these replacements made in its code. */
export function changedRelease(...replacements) {
  const root = tempDir();
  for (const name of ['dist', 'package.json']) cpSync(packageFile(name), join(root, name), { recursive: true });
  for (const name of ['node_modules', 'src']) symlinkSync(packageFile(name), join(root, name));
  for (const name of readdirSync(join(root, 'dist'), { recursive: true }).filter((name) => /\.js$/.test(name))) {
    const file = join(root, 'dist', name);
    const code = readFileSync(file, 'utf8');
    writeFileSync(
      file,
      replacements.reduce((code, [from, to]) => code.replace(from, to), code),
    );
  }
  writeFileSync(join(root, 'dist', 'build-id'), 'changed');
  return ({ repo: cwd, env }, ...args) =>
    execa(process.execPath, [join(root, 'dist', 'nightshift.js'), ...args], {
      cwd,
      env,
      extendEnv: false,
      reject: false,
    });
}

export const earlierRelease = () => changedRelease([/WORKFLOW_VERSION ?= ?\d+/, 'WORKFLOW_VERSION = 0']);
