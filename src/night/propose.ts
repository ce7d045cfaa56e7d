import type { Answer } from '../domain/answers.js';
import { isRejection } from '../domain/outage.js';
import type { ProposeOrder } from '../domain/proposals.js';
import type { Limit } from '../domain/task.js';
import { runInCopy } from './copy.js';
import type { Night } from './night.js';
import { isCalledOff, nightsEnd, pauseUntil } from './pause.js';

type Asked<Order> = Order extends unknown ? Omit<Order, 'checks' | 'allowed'> : never;

const MAX_FAILURES = 2;

/** The planner's proposals on a commit, however long its limits take to reset. Without any, the record says why. */
export async function propose(
  night: Night,
  id: string,
  commit: string,
  order: Asked<ProposeOrder>,
): Promise<{ answer?: Answer<'propose'>; limit?: Limit }> {
  const { profile, store, redactor } = night;
  const { agents, boundary } = profile.settings;
  const checks = store.record.setup.project.checks.map(({ run }) => run);
  const briefing = { step: 'propose' as const, checks, allowed: boundary.allow, ...order };
  for (let tries = 1, failures = 0; !isCalledOff(profile, id); tries++) {
    const { run, limit } = await runInCopy(night, commit, { id: `${id}.try${tries}`, agent: agents.planner, briefing });
    if (!run || limit) return { limit };
    if (run.end === 'answered') return { answer: redactor.deep(run.answer) };
    const backAt = run.end === 'unavailable' && !run.outage.repair ? Date.parse(run.outage.retryAt ?? '') : Number.NaN;
    if (backAt < nightsEnd(night.opening)) await pauseUntil(profile, id, backAt);
    else if (!isCalledOff(profile, id) && (run.end === 'unavailable' || ++failures === MAX_FAILURES)) {
      const why = run.end === 'unavailable' ? run.outage.message : run.message;
      const hasEntry =
        run.end === 'unavailable' ? run.outage.repair || run.outage.cause === 'unknown' : isRejection(run.cause);
      await store.add(`${id}:failed`, {
        type: hasEntry ? 'note' : 'needsYou',
        text: `The planner proposed nothing: ${why}`,
      });
      break;
    }
  }
  return {};
}
