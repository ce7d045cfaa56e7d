import type { Candidate } from '../activities/index.js';
import type { Answer, Finding } from '../domain/answers.js';
import type { GateResult } from '../domain/evidence.js';
import { explain } from '../domain/left-out.js';
import { blocked, blockedByAgent, blockedByBoundary, judgeTestEdits, objections } from './blocked.js';
import { advance, runGate, snapshot, together } from './candidate.js';
import { breaksTask, leaveUnfixed, stillOpen, toFix, weigh } from './findings.js';
import { implement, type Order } from './implement.js';
import { blockedByLeftOut } from './left-out.js';
import { Ended } from './line.js';
import { reviewChange } from './review.js';
import type { Work } from './work.js';

const APPROACHES = 3;
const REVIEW_ROUNDS = 3;

/** `build` does the task's work, `mend` changes a branch whose units are finished, `join` resolves a merge before then. */
type Purpose = 'build' | 'mend' | 'join';

/** A candidate that could join the branch as it is, with the findings that would then stand. */
interface Fallback {
  candidate: Candidate;
  gate: Work['gate'];
  findings: Finding[];
  reviewed: boolean;
}

/** The passes that make one commit: agent run, candidate, boundary, review and checks, until the branch can advance. */
export class Unit {
  /** The task's last unit, or any change after it: the checks run on it. */
  complete: boolean;
  readonly #work: Work;
  readonly #purpose: Purpose;
  #fallback: Fallback | undefined;
  #message: string | undefined;
  #approach = '';
  #tree: string;
  #reds = 0;
  #rounds = 0;
  #handedBack = false;
  #stoppedEarly = false;

  constructor(work: Work, purpose: Purpose) {
    this.#work = work;
    this.#purpose = purpose;
    this.complete = purpose === 'mend';
    this.#tree = work.tree;
  }

  async build(first: Order): Promise<void> {
    const work = this.#work;
    if (first.reason === 'findings') {
      this.#rounds = 1;
      const candidate = await snapshot(work, undefined, 'complete');
      if (candidate.commit === work.head) this.#keepAsFallback(candidate, first.findings ?? [], true);
    }
    try {
      for (let order: Order | undefined = first; order; ) order = await this.#pass(order);
    } catch (error) {
      if (!this.#fallback || work.line.halted || !(error instanceof Ended) || error.ending.status !== 'blocked')
        throw error;
      work.note(`Kept the last green commit, since the fix failed: ${error.ending.blocker.symptom}`);
      // The conversation would remember a fix that is gone.
      Object.assign(work, { gate: this.#fallback.gate, crossed: undefined, sessions: {} });
      await this.#accept({ ...this.#fallback, findings: stillOpen(work, this.#fallback.findings) }, true);
    }
    judgeTestEdits(work);
  }

  /** Gives the order for another pass, if one is needed. */
  async #pass(order: Order): Promise<Order | undefined> {
    const work = this.#work;
    work.draft = 'unknown';
    const answer = await implement(work, order);
    if ('stoppedEarly' in answer) return this.#freshRun(order, answer.stoppedEarly);
    const candidate = await this.#candidate(answer);
    const changed = candidate.tree !== this.#tree;
    this.#tree = candidate.tree;
    const reproduced = weigh(work, order.findings ?? [], answer, changed);
    if (candidate.violations.length + candidate.leftOut.length > 0) return this.#handBack(candidate, reproduced);

    const nothingNew = candidate.commit === work.head;
    if (this.complete ? candidate.size.files === 0 : nothingNew) return this.#noChanges(order, answer);
    const point = order.reason === undefined || order.reason === 'boundary' ? 'unit' : 'fix';
    const subject = { commit: candidate.commit, tree: candidate.tree, editedTests: candidate.editedTests };
    const question = {
      point,
      subject,
      base: this.#purpose === 'build' ? work.head : work.judgedBase,
      fixing: reproduced.map(({ title }) => title),
      complete: this.complete,
    } as const;
    const reviewing = nothingNew ? undefined : reviewChange(work, question, this.#purpose === 'mend');
    const [review, gate] = await together(reviewing, this.complete ? runGate(work, candidate, reviewing) : undefined);
    const findings = nothingNew ? reproduced : toFix(work, review);
    const reviewed = nothingNew ? work.lastReviewed === work.head : review?.by === 'reviewer';

    if (gate?.green === false) return this.#afterRed(gate, findings);
    if (findings.length > 0)
      work.attempts.push(`${this.#approach} The review found: ${findings.map(({ title }) => title).join('; ')}`.trim());
    if (findings.length > 0 && this.#rounds++ < REVIEW_ROUNDS) {
      this.#keepAsFallback(candidate, findings, reviewed);
      return { reason: 'findings', findings };
    }
    this.#fallback = undefined;
    await this.#accept({ candidate, findings, reviewed });
    return undefined;
  }

  async #candidate(answer: Answer<'implement'>): Promise<Candidate> {
    const work = this.#work;
    // A fix amends a unit that is not on the branch yet, so the unit's own message stands.
    this.#message ??= answer.commit;
    this.#approach = answer.approach ?? answer.summary?.slice(0, 300) ?? '';
    if (this.#purpose === 'build') {
      this.complete ||= answer.outcome === 'complete';
      if (answer.summary) work.summarise(answer.summary);
    }
    const mending = work.merging
      ? 'chore: merge the moved base'
      : this.#purpose === 'mend'
        ? 'fix: address the review and checks'
        : undefined;
    const candidate = await snapshot(work, this.#message ?? mending, this.complete ? 'complete' : 'unit');
    work.line.throwIfHalted();
    if (answer.outcome !== 'blocked') return candidate;
    if (this.#approach) work.attempts.push(this.#approach);
    const trouble = answer.blocker ?? {
      symptom: answer.summary ?? 'The agent gave up and named no cause.',
      needs: `Read why: \`nightshift logs ${work.brief.number}\``,
    };
    throw blockedByAgent(work, candidate, trouble);
  }

  #handBack(candidate: Candidate, findings: Finding[]): Order {
    const { violations, leftOut } = candidate;
    const [crossed, missing] = [objections(violations), leftOut.map(explain).join('\n')];
    if (crossed) this.#work.note(`Boundary: ${crossed}`);
    if (missing) this.#work.note(`Left out of the commit: ${missing}`);
    if (this.#handedBack) throw (crossed ? blockedByBoundary : blockedByLeftOut)(this.#work, candidate);
    const feedback = [crossed, missing].filter(Boolean).join('\n');
    this.#handedBack = true;
    return { reason: 'boundary', feedback, findings };
  }

  #noChanges(order: Order, answer: Answer<'implement'>): Order {
    const symptom = `The agent changed nothing, and an empty diff is never done.${answer.summary ? ` It said: ${answer.summary}` : ''}`;
    const needs = 'Tick the task if it is done already, or say what should change.';
    // Another run would only be refused again, or undo the same change again.
    if (this.#work.denials.length > 0 || this.#handedBack || this.#stoppedEarly)
      throw blocked(this.#work, { symptom, needs });
    this.complete = this.#purpose === 'mend';
    return this.#freshRun(order, symptom);
  }

  #freshRun(order: Order, why: string): Order {
    const work = this.#work;
    work.attempts.push(`The agent stopped early: ${why}`);
    work.note(`The agent stopped early: ${why}`);
    if (this.#stoppedEarly) {
      throw blocked(work, {
        symptom: `The agent stopped early twice: ${why}`,
        cause: why,
        needs: `Read where it stopped: \`nightshift logs ${work.brief.number}\``,
      });
    }
    this.#stoppedEarly = true;
    work.sessions = {};
    return order.reason ? order : { ...order, feedback: why };
  }

  #afterRed({ failure }: GateResult, findings: Finding[]): Order {
    const work = this.#work;
    const symptom = failure?.symptom ?? 'A check failed.';
    work.attempts.push(`${this.#approach} Result: ${symptom}`.trim());
    const refused = work.denials.find(({ call }) => failure?.newlyRefused?.includes(call));
    if (refused) {
      const cause = `The sandbox refused the agent and the check alike: ${refused.call}`;
      throw blocked(work, { symptom, cause, needs: 'Allow it, or say in the task how to do without it.' });
    }
    if (!this.#fallback && ++this.#reds < APPROACHES)
      return { reason: 'check', feedback: `${symptom}\n${failure?.output ?? ''}`, findings };
    throw blocked(work, {
      symptom,
      cause: failure?.output.slice(-1500),
      needs: `${APPROACHES} approaches left a check red: ${symptom} Read them with \`nightshift logs ${work.brief.number}\`, and add what is missing to the task.`,
    });
  }

  // Only a commit that is green and has nothing that breaks the task is worth going back to.
  #keepAsFallback(candidate: Candidate, findings: Finding[], reviewed: boolean): void {
    const worthKeeping = this.complete && !findings.some(breaksTask);
    this.#fallback = worthKeeping ? { candidate, findings, reviewed, gate: this.#work.gate } : undefined;
  }

  async #accept({ candidate, findings, reviewed }: Omit<Fallback, 'gate'>, restore = false): Promise<void> {
    const work = this.#work;
    leaveUnfixed(work, findings);
    await advance(work, candidate, restore);
    if (reviewed) work.lastReviewed = work.head;
    work.attempts.length = 0;
  }
}
