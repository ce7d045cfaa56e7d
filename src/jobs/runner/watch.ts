import type { Launch } from '../launch.js';
import type { Output } from './output.js';

type Limit = 'answered' | 'timeout' | 'silent';

const TICK_MS = 200;
const GRACE_MS = 3000;
// A longer gap between ticks means that the machine slept, which counts for no limit.
const MAX_TICK_MS = 1500;

/** Tells when a job has run, kept silent or lingered for too long. `stop` gives the time it ran, awake. */
export function watchLimits(
  { timeoutMs, silenceMs = Number.POSITIVE_INFINITY, lastLine }: Launch,
  output: Output,
): { reached: Promise<Limit>; stop(): number } {
  const answer = lastLine === undefined ? undefined : new RegExp(lastLine);
  let tickedAt = process.uptime();
  let awake = 0;
  let bytes = 0;
  let heardAt = 0;
  let answeredAt: number | undefined;
  let timer: NodeJS.Timeout;

  function advance(): number {
    const now = process.uptime();
    awake += Math.min((now - tickedAt) * 1000, MAX_TICK_MS);
    tickedAt = now;
    return Math.round(awake);
  }

  function limitReached(now: number): Limit | undefined {
    if (output.bytes() > bytes) {
      bytes = output.bytes();
      heardAt = now;
      answeredAt = answer?.test(output.lastLine()) ? (answeredAt ?? now) : undefined;
    }
    if (answeredAt !== undefined) return now - answeredAt >= GRACE_MS || now >= timeoutMs ? 'answered' : undefined;
    if (now >= timeoutMs) return 'timeout';
    return now - heardAt >= silenceMs ? 'silent' : undefined;
  }

  return {
    reached: new Promise((resolve) => {
      timer = setInterval(() => {
        const limit = limitReached(advance());
        if (limit) resolve(limit);
      }, TICK_MS);
    }),
    stop() {
      clearInterval(timer);
      return advance();
    },
  };
}
