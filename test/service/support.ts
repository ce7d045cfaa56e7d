import { existsSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { packageFile } from '../../src/home/paths.js';
import { ensureService } from '../../src/service/ensure.js';
import { serviceStatus } from '../../src/service/status.js';
import { stopService } from '../../src/service/stop.js';
import { eventually } from '../support/eventually.js';
import { scrubbedEnv, tempDir, writeFiles } from '../support/repo.js';

const homes = [];

export function newHome(more = {}) {
  const env = { ...scrubbedEnv(), ...more };
  homes.push(env);
  return env;
}

export const stopAll = () => Promise.all(homes.splice(0).map(stopService));

/** The real supervisor and a small worker, as an installed build with the given id. */
export function makeBuild(id) {
  const folder = tempDir();
  writeFiles(folder, { 'package.json': '{"type":"module"}', 'build-id': id });
  symlinkSync(packageFile('node_modules'), join(folder, 'node_modules'));
  buildSync({
    entryPoints: {
      supervisor: packageFile('src/service/supervisor.ts'),
      gateway: packageFile('src/service/gateway.ts'),
      worker: packageFile('test/service/worker.ts'),
    },
    outdir: folder,
    bundle: true,
    external: ['@temporalio/*'],
    format: 'esm',
    platform: 'node',
  });
  const programs = { supervisor: join(folder, 'supervisor.js'), worker: join(folder, 'worker.js') };
  return { folder, programs, start: (env, more = {}) => ensureService(env, undefined, { ...programs, ...more }) };
}

export const pidsOf = async (env) => (await serviceStatus(env)).pids;

export async function workerNote(env) {
  return eventually(async () => {
    const file = join(env.NIGHTSHIFT_HOME, `worker-${(await pidsOf(env)).worker}.json`);
    return existsSync(file) && JSON.parse(readFileSync(file, 'utf8') || 'null');
  });
}

/** Every process that works in this home's service folder, whatever the service itself believes. */
export const processesOf = (env) =>
  readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && cwdOf(pid)?.startsWith(join(env.NIGHTSHIFT_HOME, 'service')))
    .map(Number);

function cwdOf(pid) {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return undefined;
  }
}
