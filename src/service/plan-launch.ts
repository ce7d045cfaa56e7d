import { ensureTools } from '../home/install-tools.js';
import { type Env, homeDir, packageFile, userHome } from '../home/paths.js';
import { findTool, type Progress } from '../home/tools.js';
import { hasDatabase } from './database.js';
import { externalServer } from './external.js';
import type { Launch } from './files.js';

export type Programs = Pick<Launch, 'supervisor' | 'worker'>;

const passedOn =
  /^(PATH|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+_(HOME|DIR)|DBUS_SESSION_BUS_ADDRESS|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/;

/** What this shell wants running. Installs Temporal if the embedded server will need it. */
export async function planLaunch(env: Env, progress?: Progress, programs?: Partial<Programs>): Promise<Launch> {
  const external = await externalServer(env);
  const kept = Object.entries(env).flatMap(([name, value]) => (value && passedOn.test(name) ? [[name, value]] : []));
  return {
    node: process.execPath,
    supervisor: programs?.supervisor ?? packageFile('dist', 'supervisor.js'),
    worker: programs?.worker ?? packageFile('dist', 'worker.js'),
    temporal: external ? undefined : await temporalProgram(env, progress),
    env: { ...Object.fromEntries(kept), HOME: userHome(env), NIGHTSHIFT_HOME: homeDir(env) },
    external,
  };
}

const temporalProgram = async (env: Env, progress?: Progress): Promise<string | undefined> =>
  hasDatabase(env) ? findTool('temporal', env) : (await ensureTools(['temporal'], env, progress)).temporal;
