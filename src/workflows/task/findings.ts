import type { Answer, Finding } from '../../domain/answers.js';
import { recordedFindings } from '../../domain/findings.js';
import type { TrackedFinding } from '../../domain/task.js';
import type { TaskLog } from './log.js';

// Every change sends all of a task's findings to the record.
const MAX_DETAIL = 600;

const WHY_DISMISSED = {
  disproved: ' (did not reproduce)',
  accepted: ' (the user accepts it)',
  setAside: '',
  standing: '',
};

export const breaksTask = ({ kind }: Pick<Finding, 'kind'>): boolean => kind === 'breaks-task';

export const describe = ({ title, file, line, detail }: Finding): string =>
  `${title}${file ? ` (${file}${line ? `:${line}` : ''})` : ''}${detail ? `: ${detail}` : ''}`;

/** What reviewers have found in a task, and what became of each finding. */
export class Findings {
  readonly #log: TaskLog;
  readonly #byId: Map<string, TrackedFinding>;
  /** By id: how the implementer reproduced it, or failed to. */
  readonly #reproductions = new Map<string, string>();

  constructor(earlier: TrackedFinding[], log: TaskLog) {
    this.#log = log;
    this.#byId = new Map(earlier.map((finding) => [finding.id, { ...finding }]));
  }

  all(): TrackedFinding[] {
    return [...this.#byId.values()];
  }

  outcomeOf(id: string): TrackedFinding['outcome'] {
    return this.#byId.get(id)?.outcome;
  }

  reproductionOf(id: string): string | undefined {
    return this.#reproductions.get(id);
  }

  /** Those that a reviewer is not to raise again without new evidence, one line each. */
  dismissedLines(): string[] {
    return this.all().flatMap(({ title, outcome }) => (outcome ? `${title}${WHY_DISMISSED[outcome]}` : []));
  }

  /** Gives a reviewer's findings their ids, and leaves out those that were dismissed. */
  raise(raised: Omit<Finding, 'id'>[]): Finding[] {
    const taken = new Set<string>();
    const open = raised.flatMap((finding) => {
      const known = this.all().find(({ id, title }) => title === finding.title && !taken.has(id));
      const { id = this.#nextId(), outcome } = known ?? {};
      taken.add(id);
      // One that was only set aside comes back if it is now said to break the task.
      if (outcome === 'disproved' || outcome === 'accepted' || (outcome && !breaksTask(finding))) return [];
      this.#byId.set(id, { ...finding, id, detail: finding.detail?.slice(0, MAX_DETAIL) });
      return { ...finding, id };
    });
    if (open.length > 0) this.#record();
    return open;
  }

  /** For the findings that the user has said may stay. */
  markAccepted(titles: string[]): void {
    for (const finding of this.all()) if (titles.includes(finding.title)) finding.outcome = 'accepted';
  }

  /** Takes in findings that have ids of their own, such as comments on the PR. */
  adopt(findings: Finding[]): void {
    for (const { id, title } of findings) this.#byId.set(id, { id, title });
  }

  /** For findings whose fix has joined the branch. One that its review raised again has another outcome by now. */
  markFixed(ids: string[]): void {
    const cured = this.all().filter(({ id, outcome }) => ids.includes(id) && !outcome);
    for (const finding of cured) finding.fixed = true;
    if (cured.length > 0) this.#record();
  }

  /** Takes the implementer's word on each finding, and gives those that it reproduced. */
  takeAnswers(findings: Finding[], answer: Answer<'fix'>, changed: boolean): Finding[] {
    return findings.filter((finding) => {
      const { reproduced = true, how } = answer.findings?.find(({ id }) => id === finding.id) ?? {};
      if (how) this.#reproductions.set(finding.id, how);
      if (finding.kind === 'approach') {
        if (reproduced && changed) {
          this.markFixed([finding.id]);
          this.#conclude(finding, 'setAside');
        } else this.setAside(finding);
      } else if (reproduced) return true;
      else {
        this.#log.note(`Finding did not reproduce: ${finding.title}${how ? ` (${how})` : ''}`);
        this.#conclude(finding, 'disproved');
      }
      return false;
    });
  }

  /** Leaves a finding unfixed, and lists it among the suggestions. */
  setAside(finding: Finding, outcome: 'setAside' | 'standing' = 'setAside'): void {
    const how = this.reproductionOf(finding.id);
    this.#log.suggest(
      finding.kind === 'approach'
        ? `Open objection to the approach: ${describe(finding)}${how ? ` The implementer replied: ${how}` : ''}`
        : `${describe(finding)}${how ? ` To reproduce: ${how}` : ''}`,
    );
    this.#conclude(finding, finding.kind === 'approach' ? 'setAside' : outcome);
  }

  #conclude({ id, title }: Finding, outcome: TrackedFinding['outcome']): void {
    const before = this.#byId.get(id);
    if (before?.outcome === 'standing' && outcome === 'setAside') return;
    this.#byId.set(id, { ...before, id, title, outcome });
    this.#record();
  }

  #record(): void {
    this.#log.set(recordedFindings(this.all()));
  }

  #nextId(): string {
    let number = 1;
    while (this.#byId.has(`F${number}`)) number++;
    return `F${number}`;
  }
}
