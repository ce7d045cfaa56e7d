import type { Answer, Finding } from '../domain/answers.js';
import { approachDecision } from '../domain/decisions.js';
import { blocked } from './blocked.js';
import type { Review } from './review.js';
import type { Work } from './work.js';

export const breaksTask = ({ kind }: Finding): boolean => kind === 'breaks-task';

export const describe = ({ title, file, line, detail }: Finding): string =>
  `${title}${file ? ` (${file}${line ? `:${line}` : ''})` : ''}${detail ? `: ${detail}` : ''}`;

const disproved = ({ title }: Pick<Finding, 'title'>): string => `${title} (did not reproduce)`;

/** A finding that was only set aside comes back if it is now said to break the task. */
export const isSettled = ({ settled }: Work, finding: Omit<Finding, 'id'>): boolean =>
  settled.includes(disproved(finding)) || (finding.kind !== 'breaks-task' && settled.includes(finding.title));

/** The findings that go back to the implementer. An approval's remarks, and all others not wanted, are set aside. */
export function toFix(
  work: Work,
  review: Review | undefined,
  wanted: (finding: Finding) => boolean = () => true,
): Finding[] {
  const goesBack = (finding: Finding): boolean =>
    breaksTask(finding) || (review?.verdict === 'changes' && wanted(finding));
  const findings = review?.findings ?? [];
  for (const finding of findings) if (!goesBack(finding)) setAside(work, finding);
  return findings.filter(goesBack);
}

/** Takes the implementer's word on each finding, and gives those that it reproduced. */
export function weigh(work: Work, findings: Finding[], answer: Answer<'fix'>, changed: boolean): Finding[] {
  let ownDecisions = (answer.decisions ?? []).filter(({ options }) => options.length > 1).length;
  return findings.filter((finding) => {
    const { reproduced = true, how } = answer.findings?.find(({ id }) => id === finding.id) ?? {};
    if (how) work.reproductions.set(finding.title, how);
    if (finding.kind === 'approach') {
      if (ownDecisions-- <= 0) work.decide(approachDecision(finding, reproduced && changed, how));
      work.settled.push(finding.title);
    } else if (reproduced) return true;
    else {
      work.note(`Finding did not reproduce: ${finding.title}${how ? ` (${how})` : ''}`);
      work.settled.push(finding.title, disproved(finding));
    }
    return false;
  });
}

/** After a fix was thrown away: those of its findings that it did not disprove. */
export const stillOpen = ({ settled }: Work, findings: Finding[]): Finding[] =>
  findings.filter((finding) => !settled.includes(disproved(finding)));

/** What is left when the rounds are over: a finding that breaks the task blocks it, and the rest stand. */
export function leaveUnfixed(work: Work, findings: Finding[]): void {
  for (const finding of findings) if (!breaksTask(finding)) setAside(work, finding, true);
  const breaking = findings.filter(breaksTask);
  if (breaking.length === 0) return;
  throw blocked(work, {
    symptom: `The review still finds that it breaks the task: ${breaking.map(({ title }) => title).join('; ')}`,
    cause: breaking.map(describe).join('\n'),
    needs: `Decide how to resolve this, and add that to the task: ${breaking[0]?.title}`,
  });
}

function setAside(work: Work, finding: Finding, stands = false): void {
  work.settled.push(finding.title);
  if (finding.kind === 'approach') {
    work.decide(approachDecision(finding, false));
    return;
  }
  const how = work.reproductions.get(finding.title);
  work.report({ type: 'suggestion', text: `${describe(finding)}${how ? ` To reproduce: ${how}` : ''}` });
  if (!stands) return;
  if (!work.standing.includes(finding.title)) work.standing.push(finding.title);
  work.set({ standing: work.standing });
}
