import { type Identity, isAlive } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { liveSupervisor } from './claim.js';
import { readState } from './files.js';

export interface ServiceStatus {
  running: boolean;
  address: string | null;
  ui: string | null;
  /** Where payloads are encrypted: the codec endpoint for a Web UI or Temporal's CLI. */
  codec: string | null;
  pids: Record<'supervisor' | 'server' | 'worker', number | null>;
  /** Why the server or the worker does not stay up. */
  problem?: string;
}

/** Only looks: it starts nothing and loads nothing of Temporal. */
export async function serviceStatus(env: Env): Promise<ServiceStatus> {
  const [supervisor, state] = await Promise.all([liveSupervisor(env), readState(env)]);
  const pids = { supervisor: pidOf(supervisor), server: pidOf(state?.server), worker: pidOf(state?.worker) };
  return {
    running: Boolean(pids.supervisor && pids.worker && (pids.server || !state?.embedded)),
    address: state?.service.address ?? null,
    ui: state?.service.ui ?? null,
    codec: state?.service.codec ?? null,
    pids,
    problem: supervisor && state?.problem?.cause,
  };
}

const pidOf = (identity?: Identity): number | null => (isAlive(identity) ? identity.pid : null);
