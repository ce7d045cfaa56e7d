import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { findTool } from '../../src/home/tools.js';
import { tempDir, writeFiles } from './repo.js';

/** The environment of a machine that cannot hide the server's ports, as a Mac cannot. Its jobs' sandbox still works. */
export async function withExposedPorts(env) {
  const bwrap = await findTool('bwrap', env);
  if (!bwrap) return env;
  const folder = tempDir();
  writeFiles(folder, { bwrap: `#!/bin/sh\ncase "$*" in *'--dev-bind / /'*) exit 1;; esac\nexec '${bwrap}' "$@"\n` });
  return { ...env, PATH: [folder, env.PATH].join(delimiter) };
}

export const hasLsof = ['/usr/sbin/lsof', '/usr/bin/lsof'].some(existsSync);
