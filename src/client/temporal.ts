import type { Env } from '../home/paths.js';
import type { Progress } from '../home/tools.js';
import { askDesk, type Call, DeskClosed } from '../service/desk.js';
import { ensureService } from '../service/ensure.js';
import type { Service } from '../service/files.js';

const MOST_TRIES = 5;

export interface Temporal {
  service: Service;
  ask(call: Call): Promise<boolean>;
}

/** Starts or revives the service, and does so again for a call that meets a dead worker. */
export async function openTemporal(env: Env, progress?: Progress): Promise<Temporal> {
  async function ask(call: Call, tries = 1): Promise<boolean> {
    try {
      return await askDesk(env, call);
    } catch (error) {
      if (!(error instanceof DeskClosed) || tries === MOST_TRIES) throw error;
      await ensureService(env);
      return ask(call, tries + 1);
    }
  }
  return { service: await ensureService(env, progress), ask };
}
