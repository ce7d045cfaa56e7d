import type { AgentOrder } from '../activities/index.js';
import type { Answer } from '../domain/answers.js';
import type { AgentRun, WorkOrder } from '../domain/briefing.js';
import { decisionLine } from '../domain/decisions.js';
import type { Outage } from '../domain/outage.js';
import type { Role } from '../domain/settings.js';
import { Ended } from './line.js';
import { step } from './steps.js';
import type { Work } from './work.js';

export type Order = Pick<WorkOrder, 'reason' | 'feedback' | 'findings'>;

/** One agent run. It ends the task if the night's budget lets no run start. */
export async function ask<O extends AgentOrder>(
  work: Work,
  role: Role,
  order: O,
  label: string,
): Promise<AgentRun<O['step']>> {
  work.line.throwIfHalted();
  const session = order.step === 'implement' || order.step === 'fix' ? work.sessions[role] : undefined;
  const { run, limit } = await step(label).askAgent(work.next(order.step), { role, order, session, label });
  work.line.throwIfHalted();
  if (limit) await work.line.tell({ news: 'limit', limit });
  if (!run) throw new Ended({ status: 'stopped', note: limit?.text ?? '' });
  return run as AgentRun<O['step']>;
}

/** The implementer's answer, however long its limits take to reset; or why it stopped early. */
export async function implement(work: Work, order: Order): Promise<Answer<'implement'> | { stoppedEarly: string }> {
  await work.line.takeSlot();
  const { judgedBase: base, attempts, units } = work;
  const kind = order.reason ? 'fix' : 'implement';
  const label = order.reason ? `Fix (${order.reason})` : 'Implement';
  let interrupted = false;
  const runAs = async (role: Role): Promise<AgentRun<'implement' | 'fix'>> => {
    const run = await ask(work, role, { step: kind, base, attempts, units, interrupted, ...order }, label);
    interrupted ||= run.ms > 0;
    work.sessions[role] = run.session ?? work.sessions[role];
    for (const denial of run.denials.filter(({ call }) => !work.denials.some((known) => known.call === call))) {
      work.denials.push(denial);
      work.note(`Refused: ${denial.call}`);
    }
    return run;
  };

  for (;;) {
    const first = await runAs('implementer');
    const handOver = first.end === 'unavailable' && work.brief.rules.fallback;
    if (handOver && first.ms > 0) work.note(`The fallback agent takes over: ${first.outage.message}`);
    const run = handOver ? await runAs('fallback') : first;
    if (run.end === 'answered') return heard(work, run.answer);
    if (run.end === 'unavailable')
      await waitOut(work, first.end === 'unavailable' ? sooner(first.outage, run.outage) : run.outage);
    // A run that used up its share of the budget goes on with another share.
    else if (run.cause !== 'budget') return { stoppedEarly: run.message };
  }
}

/** Records the answer's decisions and suggestions, and gives it back with only the decisions that are new. */
function heard(work: Work, answer: Answer<'implement'>): Answer<'implement'> {
  const decisions = (answer.decisions ?? []).filter((decision) => !work.decisions.includes(decisionLine(decision)));
  work.decisions.push(...decisions.map(decisionLine));
  work.decide(...decisions);
  for (const text of answer.suggestions ?? []) work.report({ type: 'suggestion', text });
  return { ...answer, decisions };
}

// Waiting does not cure an outage that needs a repair.
const backAt = ({ retryAt, repair }: Outage): number =>
  repair || retryAt === undefined ? Number.POSITIVE_INFINITY : Date.parse(retryAt);
const sooner = (a: Outage, b: Outage): Outage => (backAt(b) < backAt(a) ? b : a);

async function waitOut(work: Work, outage: Outage): Promise<void> {
  if (backAt(outage) >= work.brief.rules.endsAt) {
    const text = `the implementer is unavailable${outage.repair ? '' : " until after the night's end"}: ${outage.message}`;
    await work.line.tell({ news: 'limit', limit: { text, hard: false } });
    throw new Ended({ status: 'stopped', note: text });
  }
  work.note(`Waiting for the implementer: ${outage.message}`);
  work.set({ step: 'Waiting for the implementer' });
  await work.line.sleep(backAt(outage) - Date.now());
}
