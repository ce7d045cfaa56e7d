import { TemporalFailure } from '@temporalio/workflow';
import { Ended } from './line.js';
import { causeOf, step } from './steps.js';
import type { Work } from './work.js';

const dead = (why: string): Ended => new Ended({ status: 'skipped', note: why });

/** Ends a lever that does not improve the number of what it stands on. Other tasks pass. */
export async function weigh(work: Work): Promise<void> {
  const { base, head, parents, brief } = work;
  const commits = `${base}..${head}`;
  if (brief.kind !== 'lever' || work.weighed === commits || (brief.resume?.done && head === brief.resume.head)) return;
  const noGain = await step('Measure').weighLever(work.next('measure'), { base, head, parents });
  work.line.throwIfHalted();
  work.weighed = commits;
  if (!noGain) return;
  if (!brief.resume?.done) throw dead(noGain);
  work.report({ type: 'needsYou', text: `This lever has lost its gain since it was published. ${noGain}` });
}

/** A lever that cannot be made to work is only dead: it needs no answer, and gets no PR. */
export function asLeversEnd({ brief }: Work, error: unknown): unknown {
  if (brief.kind !== 'lever' || brief.resume?.done) return error;
  // A fault of ours says nothing of the lever, which stays open.
  if (error instanceof TemporalFailure) return new Ended({ status: 'stopped', note: causeOf(error) });
  if (!(error instanceof Ended) || error.ending.status !== 'blocked') return error;
  const { blocker, by } = error.ending;
  return dead([blocker.symptom, by === 'boundary' && blocker.cause].filter(Boolean).join(' ').slice(0, 500));
}
