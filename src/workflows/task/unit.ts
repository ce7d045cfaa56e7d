import type { Candidate } from '../../activities/index.js';
import type { Answer, Finding } from '../../domain/answers.js';
import type { Failure } from '../../domain/briefing.js';
import type { GateResult } from '../../domain/evidence.js';
import { explain } from '../../domain/left-out.js';
import { mayBeAgents, signatureOf } from '../../domain/outage.js';
import { asSentence } from '../../domain/sentence.js';
import { together } from '../steps.js';
import { settleDraft, throwIfOutdated } from './ahead.js';
import { blocked, blockedByAgent, blockedByBoundary, blockedByLeftOut, leaveUnfixed, objections } from './blocked.js';
import type { Gate } from './branch.js';
import { Ended } from './channel.js';
import { endIfDoneByUser } from './done-by-user.js';
import { breaksTask } from './findings.js';
import { implement, type Order } from './implement.js';
import { merged } from './repros.js';
import type { Question, Review } from './reviews.js';
import type { TaskRun } from './run.js';

const APPROACHES = 3;
const REVIEW_ROUNDS = 3;

/** `build` does the task's work, `mend` changes a branch whose units are finished, `join` resolves a merge before then. */
type Purpose = 'build' | 'mend' | 'join';

/** A candidate that could join the branch as it is, with the findings that would then stand. */
interface Fallback {
  candidate: Candidate;
  gate: Gate | undefined;
  findings: Finding[];
  /** The ids of the findings that its passes were to cure. */
  mended: string[];
  reviewed: boolean;
}

interface Judgement {
  review?: Review;
  gate?: GateResult;
  /** The answer to a challenge that ran beside the review, if it counts. */
  challenge?: Answer<'review'>;
}

/** The passes that make one commit: agent run, candidate, boundary, review and checks, until the branch can advance. */
export class Unit {
  /** The task's last unit, or any change after it: the checks run on it. */
  complete: boolean;
  readonly #task: TaskRun;
  readonly #purpose: Purpose;
  #fallback: Fallback | undefined;
  #message: string | undefined;
  #title: string | undefined;
  #mended: string[] = [];
  #approach = '';
  #tree: string;
  #reds = 0;
  #rounds = 0;
  #handedBack = false;
  /** A complete candidate has gone to its review. */
  #submitted = false;
  /** The signature of why a run stopped early. */
  #stoppedEarly: string | undefined;

  constructor(task: TaskRun, purpose: Purpose) {
    this.#task = task;
    this.#purpose = purpose;
    this.complete = purpose === 'mend';
    this.#tree = task.branch.tip.tree;
  }

  /** With `given`, the first pass's work is in the worktree already, and that was the implementer's answer. */
  async build(first: Order, given?: Answer<'implement'>): Promise<void> {
    const task = this.#task;
    if (first.reason === 'findings' || first.reason === 'proof') {
      this.#rounds = 1;
      const candidate = await task.branch.snapshot(undefined, 'complete');
      if (candidate.commit === task.branch.head) this.#keepAsFallback(candidate, first.findings ?? [], true);
    }
    try {
      for (let order = await this.#pass(first, given); order; ) order = await this.#pass(order);
    } catch (error) {
      if (!this.#fallback || task.night.halted || !(error instanceof Ended) || error.ending.status !== 'blocked')
        throw error;
      task.log.note(`Kept the last green commit, since the fix failed: ${error.ending.blocker.symptom}`);
      // The conversation would remember a fix that is gone.
      task.effort.sessions = {};
      const { findings } = this.#fallback;
      const open = findings.filter(({ id }) => task.findings.outcomeOf(id) !== 'disproved');
      await this.#accept({ ...this.#fallback, findings: open }, 'fallBack');
    }
  }

  /** Gives the order for another pass, if one is needed. */
  async #pass(order: Order, given?: Answer<'implement'>): Promise<Order | undefined> {
    const task = this.#task;
    if (!given) task.branch.markDirty();
    const answer = given ?? (await implement(task, { ...order, untested: await this.#untested(order) }));
    if ('stoppedEarly' in answer) return this.#freshRun(order, answer.stoppedEarly.message, answer.stoppedEarly.cause);
    this.#takeAnswer(answer);
    if (answer.outcome === 'blocked') throwIfOutdated(task);
    const conflicts = await settleDraft(task);
    if (conflicts.length > 0 && answer.outcome !== 'blocked')
      return { reason: 'merge', feedback: conflicts.join('\n') };
    const candidate = await this.#candidate(answer);
    const changed = candidate.tree !== this.#tree;
    this.#tree = candidate.tree;
    const reproduced = task.findings.takeAnswers(order.findings ?? [], answer, changed);
    this.#mended = [...this.#mended, ...reproduced.map(({ id }) => id)];
    if (candidate.violations.length + candidate.leftOut.length > 0) return this.#handBack(candidate, reproduced);

    const nothingNew = candidate.commit === task.branch.head;
    if (this.complete ? candidate.size.files === 0 : nothingNew) {
      if (this.#purpose === 'build' && this.complete) await endIfDoneByUser(task, candidate);
      return this.#noChanges(order, answer);
    }
    const mendsDraft = order.reason === 'boundary' || (order.reason === 'merge' && this.#purpose === 'build');
    const point = order.reason === undefined || mendsDraft ? 'unit' : 'fix';
    const subject = { commit: candidate.commit, tree: candidate.tree, editedTests: candidate.editedTests };
    const question = {
      point,
      subject,
      base: this.#purpose === 'build' ? task.branch.head : task.branch.judgedBase,
      fixing: reproduced.map(({ title }) => title),
      complete: this.complete,
    } as const;
    const { review, gate, challenge } = await this.#judge(question, nothingNew);
    const ofReview = nothingNew ? reproduced : task.reviews.toFix(review);
    if (challenge) await task.reviews.takeEarlyChallenge(subject, challenge, ofReview);
    const raised = merged(ofReview, task.reviews.challengeFindingsOn(subject));
    const findings = await task.reviews.withStandingRepros(raised, question, answer);
    const reviewed = nothingNew ? task.branch.isReviewed : review?.by === 'reviewer';

    if (gate?.green === false) return this.#afterRed(gate, findings);
    if (findings.length > 0)
      task.effort.attempts.push(
        `${this.#approach} The review found: ${findings.map(({ title }) => title).join('; ')}`.trim(),
      );
    if (findings.length > 0 && this.#rounds++ < REVIEW_ROUNDS) {
      this.#keepAsFallback(candidate, findings, reviewed);
      return { reason: 'findings', findings };
    }
    this.#fallback = undefined;
    await this.#accept({ candidate, findings, mended: this.#mended, reviewed, gate: undefined }, 'advance');
    return undefined;
  }

  /** A candidate's review and checks, which hold no slot. */
  async #judge(question: Question, nothingNew: boolean): Promise<Judgement> {
    const { input, branch, reviews, tests, night } = this.#task;
    const { subject } = question;
    // Only the first goes ahead of its review: after one that failed, the next is a poor bet.
    // A lever may die when it is measured, which comes later.
    const isFirst = this.#purpose === 'build' && this.complete && !this.#submitted && input.kind !== 'lever';
    this.#submitted ||= this.complete;
    const isOffered = isFirst && !input.worker;
    night.freeSlot(isOffered ? subject.commit : undefined);
    const check = async (beside?: Promise<unknown>): Promise<GateResult> => {
      const gate = await branch.check(subject, beside);
      if (isOffered) night.tellOfChecks(gate.green);
      return gate;
    };

    // The reviewer is to hear what the edits to tests do, so there the checks come first.
    const checked = this.complete && tests.mayConcern(subject) ? await check() : undefined;
    const reviewing = nothingNew ? undefined : reviews.ofChange(question, this.#purpose === 'mend');
    const challenges = isFirst && reviewing && input.rules.adversarial === 'once' && checked?.green !== false;
    const [[review, challenge], gate] = await together(
      together(reviewing, challenges ? reviews.askEarlyChallenge(subject) : undefined),
      this.complete && !checked ? check(reviewing) : checked,
    );
    // A red check may bring another approach, and a stand-in's review leaves the reviewer's owed. Then it is asked again.
    return { review, gate, challenge: gate?.green && review?.by === 'reviewer' ? challenge : undefined };
  }

  /** Survivors join a fix of the work that they were found in. No dependent waits for them. */
  async #untested({ reason }: Order): Promise<string[] | undefined> {
    if (reason !== 'findings' && reason !== 'proof' && reason !== 'tests') return undefined;
    const { branch, input } = this.#task;
    return branch.stress.untested({ wait: !input.hasDependents });
  }

  #takeAnswer(answer: Answer<'implement'>): void {
    const task = this.#task;
    // A fix amends a unit that is not on the branch yet, so the unit's own message stands.
    this.#message ??= answer.commit;
    this.#approach = answer.approach ?? answer.summary?.slice(0, 300) ?? '';
    if (this.#purpose === 'build') {
      this.complete ||= answer.outcome === 'complete';
      if (answer.summary) task.log.summarise(task.branch.tip.units.length, answer.summary);
    }
    this.#title = answer.title || this.#title;
  }

  async #candidate(answer: Answer<'implement'>): Promise<Candidate> {
    const task = this.#task;
    const mending = task.branch.isMerging
      ? 'chore: merge the moved base'
      : this.#purpose === 'mend'
        ? 'fix: address the review and checks'
        : undefined;
    const candidate = await task.branch.snapshot(this.#message ?? mending, this.complete ? 'complete' : 'unit');
    task.night.throwIfHalted();
    if (answer.outcome !== 'blocked') return candidate;
    if (this.#approach) task.effort.attempts.push(this.#approach);
    const trouble = answer.blocker ?? {
      symptom: answer.summary ?? 'The agent gave up and named no cause.',
      needs: `Read why: \`nightshift logs ${task.input.slug}\``,
    };
    throw blockedByAgent(task, candidate, trouble);
  }

  #handBack(candidate: Candidate, findings: Finding[]): Order {
    const { violations, leftOut } = candidate;
    const [crossed, missing] = [objections(violations), leftOut.map(explain).join('\n')];
    if (crossed) this.#task.log.failure(`Boundary: ${crossed}`);
    if (missing) this.#task.log.failure(`Left out of the commit: ${missing}`);
    if (this.#handedBack) throw (crossed ? blockedByBoundary : blockedByLeftOut)(this.#task, candidate);
    const feedback = [crossed, missing].filter(Boolean).join('\n');
    this.#handedBack = true;
    return { reason: 'boundary', feedback, findings };
  }

  #noChanges(order: Order, answer: Answer<'implement'>): Order {
    const symptom = `The agent changed nothing, and an empty diff is never done.${answer.summary ? ` It said: ${answer.summary}` : ''}`;
    const needs = `If it is done already, run \`nightshift done ${this.#task.input.slug}\`. Otherwise say what should change.`;
    // Another run would only be refused again, or undo the same change again.
    if (this.#task.effort.denials.length > 0 || this.#handedBack || this.#stoppedEarly !== undefined)
      throw blocked(this.#task, { symptom, needs });
    this.complete = this.#purpose === 'mend';
    return this.#freshRun(order, symptom);
  }

  #freshRun(order: Order, why: string, cause?: Failure['cause']): Order {
    const task = this.#task;
    task.effort.attempts.push(`The agent stopped early: ${why}`);
    task.log.failure(`The agent stopped early: ${why}`);
    const signature = signatureOf(why);
    if (this.#stoppedEarly !== undefined) {
      const { ending } = blocked(task, {
        symptom: `The agent stopped early twice: ${why}`,
        cause: why,
        needs: `${cause === 'exceeded' ? `${why} ` : ''}Read where it stopped: \`nightshift logs ${task.input.slug}\``,
      });
      const repeated = mayBeAgents(cause) && signature === this.#stoppedEarly;
      throw new Ended({ ...ending, failure: repeated ? signature : undefined });
    }
    this.#stoppedEarly = signature;
    task.effort.sessions = {};
    return order.reason ? order : { ...order, feedback: why };
  }

  #afterRed({ failure }: GateResult, findings: Finding[]): Order {
    const task = this.#task;
    const symptom = failure?.symptom ?? 'A check failed.';
    task.effort.attempts.push(`${this.#approach} Result: ${symptom}`.trim());
    const refused = task.effort.denials.find(({ call }) => failure?.newlyRefused?.includes(call));
    if (refused) {
      const cause = `The sandbox refused the agent and the check alike: ${refused.call}`;
      throw blocked(task, { symptom, cause, needs: 'Allow it, or say in the task how to do without it.' });
    }
    if (!this.#fallback && ++this.#reds < APPROACHES) {
      // A challenge of the last approach says nothing of the next.
      task.reviews.takeEarlyVerdict();
      return { reason: 'check', feedback: `${symptom}\n${failure?.output ?? ''}`, findings };
    }
    throw blocked(task, {
      symptom,
      cause: failure?.output.slice(-1500),
      needs: `${APPROACHES} approaches left a check red: ${asSentence(symptom)} Read them with \`nightshift logs ${task.input.slug}\`, and add what is missing to the task.`,
    });
  }

  // Only a commit that is green and has nothing that breaks the task is worth going back to.
  #keepAsFallback(candidate: Candidate, findings: Finding[], reviewed: boolean): void {
    const worthKeeping = this.complete && !findings.some(breaksTask);
    const { gate } = this.#task.branch;
    this.#fallback = worthKeeping ? { candidate, findings, mended: this.#mended, reviewed, gate } : undefined;
  }

  async #accept({ candidate, findings, mended, reviewed, gate }: Fallback, how: 'advance' | 'fallBack'): Promise<void> {
    const task = this.#task;
    leaveUnfixed(task, findings);
    await (how === 'advance' ? task.branch.advanceTo(candidate) : task.branch.fallBackTo(candidate, gate));
    task.findings.markFixed(mended);
    task.findings.markCured(task.reviews.repros.curedIn(candidate));
    if (this.#title) task.log.set({ subject: this.#title });
    if (reviewed) task.branch.markReviewed();
    task.effort.attempts.length = 0;
  }
}

/** Makes sure that the gate has passed the exact head. */
export async function ensureGreen(task: TaskRun): Promise<void> {
  const { head: commit, tree } = task.branch.tip;
  const { green, failure } = await task.branch.check({ commit, tree });
  if (!green)
    await new Unit(task, 'mend').build({ reason: 'check', feedback: `${failure?.symptom}\n${failure?.output}` });
}
