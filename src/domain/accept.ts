import type { NightEvent } from './events.js';
import { findingsOf } from './findings.js';
import type { FollowUp } from './follow-up.js';
import { packageId, packagesOfConcern } from './packages.js';
import { type Blocker, type NightRecord, type TaskRecord, taskOf } from './record.js';

/** The topics of the entries that ask only for the user's yes. */
export const TEST_EDITS_TOPIC = 'test-edits';
export const PACKAGES_TOPIC = 'packages';
export const STANDING_TOPIC = 'standing';
export const LEFT_BEHIND_TOPIC = 'left-behind';
export const REFUSED_WORK_TOPIC = 'refused-work';

/** What the user's yes to an entry changes in the record. Nothing if a yes does not settle that entry. */
export function acceptanceOf(record: NightRecord, id: string): NightEvent[] | undefined {
  const accepted: NightEvent = { type: 'accepted', id };
  if (record.decisions.some((decision) => decision.id === id && decision.overruled === undefined)) return [accepted];
  const blocker = record.blockers.find((each) => each.id === id);
  const need = record.needsYou.find((each) => each.id === id);
  const number = (blocker ?? need)?.task;
  if (number === undefined) return undefined;
  const task = taskOf(record, number);
  const set = blocker ? yesToBlocker(task, blocker) : yesToTopic(task, need?.topic);
  return set && [accepted, { type: 'task', task: number, set }];
}

function yesToBlocker(task: TaskRecord, { acceptable }: Blocker): Partial<TaskRecord> | undefined {
  if (!acceptable) return undefined;
  return {
    acceptedHead: task.head,
    ...(acceptable.testEdits && yesToTestEdits(task)),
    ...(acceptable.leave && {
      leaveGiven: [...(task.leaveGiven ?? []), ...acceptable.leave],
      keptChange: acceptable.keptChange,
    }),
    ...(acceptable.findings && yesToFindings(task, acceptable.findings)),
  };
}

function yesToTopic(task: TaskRecord, topic: string | undefined): Partial<TaskRecord> | undefined {
  if (topic === TEST_EDITS_TOPIC) return yesToTestEdits(task);
  if (topic === LEFT_BEHIND_TOPIC) return {};
  if (topic === REFUSED_WORK_TOPIC) return acceptedFollowUps(task).length > 0 ? {} : undefined;
  if (topic === PACKAGES_TOPIC)
    return { acceptedPackages: task.packages && packagesOfConcern(task.packages).map(packageId) };
  return topic === STANDING_TOPIC ? yesToFindings(task, task.standing) : undefined;
}

/** The follow-ups that failed for their test edits alone, as they go on after the user's yes. */
export const acceptedFollowUps = ({ followUps = [] }: TaskRecord): FollowUp[] =>
  followUps.flatMap(({ refusedWork, failed, ...followUp }) =>
    failed && refusedWork ? { ...followUp, refusedWork: { ...refusedWork, accepted: true } } : [],
  );

const yesToTestEdits = ({ testEdits }: TaskRecord): Partial<TaskRecord> => ({
  testEdits: testEdits && { ...testEdits, acceptedBy: 'user' },
});

const yesToFindings = (task: TaskRecord, titles: string[]): Partial<TaskRecord> => ({
  standing: task.standing.filter((title) => !titles.includes(title)),
  findings: findingsOf(task).map((each) => (titles.includes(each.title) ? { ...each, outcome: 'accepted' } : each)),
});

const YES = 'yes y yep yeah ok okay accept accepted approve approved lgtm fine ahead intended meant'.split(' ');
const FILLERS = [
  'i it its they these those this that them the all is are s re to go please thanks and as should be were was',
  'test tests edit edits change changes changed snapshot snapshots update updates updated new deletion deleted',
  'expected intentional deliberate correct right good looks sure',
].flatMap((line) => line.split(' '));

/** Whether an answer says yes and nothing more. Any other goes to the agents, which can read it. */
export function isPlainYes(text: string): boolean {
  const words = wordsOf(text);
  return words.some((word) => YES.includes(word)) && words.every((word) => [...YES, ...FILLERS].includes(word));
}

const DEEDS = 'done did made added applied bumped updated upgraded fixed merged landed pushed'.split(' ');
const LEAD_IN = 'i we it that this all have has ve s is was been just already now ok okay yes'.split(' ');

/** Whether an answer reports a deed of the user's, as "Done" and "I bumped it" do, and "Use the updated API" does not. */
export function saysDone(text: string): boolean {
  return text.split(/[.,;:!\n]/).some((clause) => {
    const [verb = '', next] = wordsOf(clause).filter((word) => !LEAD_IN.includes(word));
    return DEEDS.includes(verb) && next !== 'not' && !clause.includes('?');
  });
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}?]+/gu) ?? [];
