import { Ended, throwIfEnded } from '../gate/ended.js';
import { takeTurn } from '../gate/turns.js';
import type { Night } from '../night/night.js';

/** While a night chases a timing, the measure runs `alone`, and every step of a task takes turns with it. */
export async function inTurn<T>(
  { profile, store }: Night,
  id: string,
  company: 'any' | 'alone',
  action: () => Promise<T>,
): Promise<T> {
  if (!store.record.objective?.alone) return action();
  let started = false;
  const start = (): Promise<T> => {
    started = true;
    return action();
  };
  return takeTurn(`${profile.nightId} quiet`, company, start, () => started || throwIfEnded(profile, id)).catch(
    (error) => {
      // A task that is being ended starts no job, so it need not wait to save its work.
      if (started || !(error instanceof Ended)) throw error;
      return action();
    },
  );
}
