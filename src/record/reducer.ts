import type { EventBatch, NightEvent } from '../domain/events.js';
import { byNumber } from '../domain/item.js';
import { updateLevers } from '../domain/levers.js';
import { flagsOf } from '../domain/night-flags.js';
import { type Base, distinctBases, isOpenWork, type NightRecord, type TaskRecord, taskOf } from '../domain/record.js';

const MAX_IGNORED = 5;

/** Applies a batch to the record, in place, unless it was applied before. */
export function applyBatch(record: NightRecord, { sender, batch, events }: EventBatch): void {
  if ((record.lastBatch[sender] ?? 0) >= batch) return;
  record.lastBatch[sender] = batch;
  for (const event of events) {
    apply(record, event);
    if (event.at > record.updated) record.updated = event.at;
  }
  if (record.status === 'running' || record.status === 'paused')
    record.status = record.pausedByUser || record.diskFull ? 'paused' : 'running';
  if (record.objective) updateLevers(record.objective, record.tasks);
  const dropped = new Set(record.rehearsal?.dropped.map(({ task }) => task));
  record.mergeOrder = record.tasks
    .filter((task) => isOpenWork(task) && !task.holdsUndone && !dropped.has(task.number))
    .sort((a, b) => (a.order ?? 0) - (b.order ?? 0))
    .map(({ number }) => number);
}

function apply(record: NightRecord, event: NightEvent & { at: string }): void {
  switch (event.type) {
    case 'note':
      addNote(record, event);
      break;
    case 'ignored':
      addNote(record, event);
      record.ignored = [...(record.ignored ?? []), `${event.task ? `Task ${event.task}: ` : ''}${event.text}`].slice(
        -MAX_IGNORED,
      );
      break;
    case 'run':
      record.temporal = withRun(record.temporal, event.runId);
      break;
    case 'disk':
      record.diskFull = event.full;
      break;
    case 'night':
      Object.assign(record, event.set);
      if (event.set.status) record.pausedByUser = event.set.status === 'paused';
      break;
    case 'restarted':
      record.restarts = [...(record.restarts ?? []), event.at];
      break;
    case 'asleep':
      record.asleepMs += event.ms;
      break;
    case 'setup':
      if (event.set.base) addEarlierBase(record, record.setup.base);
      Object.assign(record.setup, event.set);
      break;
    case 'earlierBase':
      addEarlierBase(record, event.base);
      break;
    case 'planned':
      record.planned = true;
      record.tasks = event.tasks.map((task) => asPlanned(record, task)).sort((a, b) => a.number - b.number);
      record.left = event.left.toSorted(byNumber);
      break;
    case 'added':
      record.tasks = [...record.tasks, ...event.tasks].sort((a, b) => a.number - b.number);
      break;
    case 'takenOver':
      record.tasks = [...record.tasks, ...event.tasks].sort((a, b) => a.number - b.number);
      record.blockers.push(...event.blockers);
      record.decisions.push(...event.decisions);
      for (const need of event.needsYou) addNeed(record, need);
      break;
    case 'continued':
      taskOf(record, event.task).continuedIn = event.night;
      record.needsYou = record.needsYou.filter(({ task }) => task !== event.task);
      break;
    case 'answered':
      for (const blocker of record.blockers) if (blocker.id === event.id) blocker.answer = event.text;
      for (const decision of record.decisions) if (decision.id === event.id) decision.overruled = event.text;
      record.needsYou = record.needsYou.filter(({ id }) => id !== event.id);
      break;
    case 'accepted':
      for (const decision of record.decisions) if (decision.id === event.id) decision.accepted = true;
      record.needsYou = record.needsYou.filter(({ id }) => id !== event.id);
      break;
    case 'doneByUser':
      endAsDoneByUser(record, taskOf(record, event.task), event.at);
      break;
    case 'settled':
      Object.assign(taskOf(record, event.task), { settled: event.as, settledAt: event.as && event.at });
      record.needsYou = record.needsYou.filter(({ task }) => task !== event.task);
      break;
    case 'followUps': {
      const task = taskOf(record, event.task);
      const failed = task.followUps?.filter(({ why, failed }) => failed && !event.left.some((now) => now.why === why));
      const followUps = [...(failed ?? []), ...event.left];
      task.followUps = followUps.length > 0 ? followUps : undefined;
      break;
    }
    case 'reopened':
      reopen(record, taskOf(record, event.task));
      break;
    case 'task': {
      if (event.set.step !== undefined) trackStep(record, event.task, event.set.step, event.at);
      const changes = Object.entries(event.set).filter(([, value]) => value !== undefined);
      Object.assign(
        taskOf(record, event.task),
        Object.fromEntries(changes.map(([key, value]) => [key, value ?? undefined])),
      );
      break;
    }
    case 'reviewed':
      taskOf(record, event.task).reviews[event.by]++;
      break;
    case 'spent':
      addSpend(record, event);
      break;
    case 'decision':
      addDecision(record, event);
      break;
    case 'blocker': {
      const id = nextId(record, 'B');
      record.blockers.push({ id, task: event.task, base: record.setup.base.commit, ...event.blocker });
      // A task that only waits for its parent has no cause of its own.
      if (taskOf(record, event.task).blockedBy !== 'parent')
        addNeed(record, { id, task: event.task, text: event.blocker.needs });
      break;
    }
    case 'needsYou':
      if (has(record.needsYou, event)) break;
      if (event.topic) resolve(record, event);
      addNeed(record, {
        id: nextId(record, 'N'),
        task: event.task,
        text: event.text,
        topic: event.topic,
        isNotice: event.isNotice,
      });
      break;
    case 'resolved':
      resolve(record, event);
      break;
    case 'questions':
      record.questions = event.questions;
      break;
    case 'suggestion':
      if (!has(record.suggestions, event)) record.suggestions.push({ task: event.task, text: event.text });
  }
}

/** A link without a run opens whichever night has that workflow id now. */
export function withRun(temporal: NightRecord['temporal'], runId: string): NightRecord['temporal'] {
  const workflow = temporal.runId ? temporal.ui?.slice(0, -temporal.runId.length - 1) : temporal.ui;
  return { ...temporal, runId, ui: workflow && `${workflow}/${runId}` };
}

/** A task that was there ahead of the plan keeps what it has done and spent. */
function asPlanned({ tasks }: NightRecord, planned: TaskRecord): TaskRecord {
  const earlier = tasks.find(({ number, key }) => number === planned.number && key === planned.key);
  const { order, dependsOn, covers, doneCheck, command } = planned;
  return earlier ? { ...earlier, order, dependsOn, covers, doneCheck, command } : planned;
}

function addNote({ timeline }: NightRecord, { at, task, text }: NightRecord['timeline'][number]): void {
  timeline.splice(timeline.findLastIndex((entry) => entry.at <= at) + 1, 0, { at, task, text });
}

function addEarlierBase(record: NightRecord, base: Base): void {
  record.earlierBases = distinctBases([...(record.earlierBases ?? []), base]);
}

function reopen(record: NightRecord, task: TaskRecord): void {
  if (task.status !== 'done')
    Object.assign(task, { status: 'todo', note: undefined, blockedBy: undefined, finished: undefined });
  for (const blocker of record.blockers) if (blocker.task === task.number) blocker.lifted = true;
  record.needsYou = record.needsYou.filter((need) => need.task !== task.number || need.id.startsWith('D'));
}

function endAsDoneByUser(record: NightRecord, task: TaskRecord, finished: string): void {
  const { number, head } = task;
  for (const child of record.tasks.filter(({ dependsOn }) => dependsOn.includes(number))) {
    child.dependsOn = child.dependsOn.filter((parent) => parent !== number);
    child.replacedParents = [...(child.replacedParents ?? []), ...(head && child.head ? [head] : [])];
    child.base = undefined;
  }
  reopen(record, task);
  record.needsYou = record.needsYou.filter((need) => need.task !== number);
  Object.assign(task, { status: 'done', settled: 'merged', doneByUser: true, finished, reviewsPending: false });
  Object.assign(task, { standing: [], findings: [], untested: [], pendingReview: undefined });
  // The night's own attempt is not what the default branch holds.
  for (const key of ['head', 'baseCommit', 'size', 'subject', 'summary', 'receipt', 'testEdits'] as const)
    task[key] = undefined;
}

function trackStep(record: NightRecord, task: number, step: string | null, at: string): void {
  record.spans ??= [];
  const last = taskOf(record, task).step ? record.spans.findLast((span) => span.task === task) : undefined;
  if (last) last.to ??= at > last.from ? at : last.from;
  if (step) record.spans.push({ task, step, from: at });
}

function addSpend(record: NightRecord, { task, spend }: Extract<NightEvent, { type: 'spent' }>): void {
  for (const total of task === undefined ? [record] : [record, taskOf(record, task)]) {
    if (spend.cost === undefined) total.tokens += spend.tokens ?? 0;
    else total.cost = dollars(total.cost + spend.cost);
    if (spend.estimated) total.estimated = dollars((total.estimated ?? 0) + spend.estimated);
  }
  if (spend.billed) record.billed = dollars(record.billed + (spend.cost ?? 0));
}

// An agent repeats its decisions in later answers; the last wording stands under the first id.
function addDecision(record: NightRecord, { task, decision }: Extract<NightEvent, { type: 'decision' }>): void {
  const earlier = record.decisions.find((other) => other.task === task && other.question === decision.question);
  const id = earlier?.id ?? nextId(record, 'D');
  const accepted = earlier?.chose === decision.chose ? earlier.accepted : undefined;
  // One that an earlier night hands on comes with the user's word on it.
  const stored: NightRecord['decisions'][number] = earlier
    ? Object.assign(earlier, decision, { accepted })
    : { ...decision, id, task };
  if (!earlier) record.decisions.push(stored);
  record.needsYou = record.needsYou.filter((need) => need.id !== id);
  if (decision.stakes !== 'high' || stored.accepted || stored.overruled !== undefined) return;
  addNeed(record, { id, task, text: `${decision.question} Chose: ${decision.chose}. To reverse: ${decision.reverse}` });
}

function addNeed(record: NightRecord, need: NightRecord['needsYou'][number]): void {
  // What stopped the whole night, then blockers, then other repairs, then decisions.
  const stakes = ({ id, task }: typeof need): number =>
    id[0] === 'N' && task === undefined ? -1 : 'BND'.indexOf(id[0] ?? '');
  record.needsYou.splice(record.needsYou.findLastIndex((other) => stakes(other) <= stakes(need)) + 1, 0, need);
}

function resolve(record: NightRecord, { task, topic }: { task?: number; topic?: string }): void {
  record.needsYou = record.needsYou.filter((need) => need.task !== task || need.topic !== topic);
}

function nextId(record: NightRecord, kind: 'B' | 'D' | 'N'): string {
  return `${kind}${++record.lastId[kind]}`;
}

type Entry = { task?: number; text: string };
const has = (entries: Entry[], { task, text }: Entry): boolean =>
  entries.some((entry) => entry.task === task && entry.text === text);

const dollars = (amount: number): number => Math.round(amount * 1e6) / 1e6;

/** A finished record, open again under a new preflight's id and setup. Its tasks, entries and their ids stay. */
export function reopened(earlier: NightRecord, fresh: NightRecord): NightRecord {
  const { cost, billed, tokens } = earlier;
  const record: NightRecord = {
    ...earlier,
    ...{ status: 'running', endedBy: undefined, finished: undefined, refusal: undefined, underWay: undefined },
    id: fresh.id,
    earlierIds: [...(earlier.earlierIds ?? []), earlier.id],
    agents: fresh.agents,
    setup: {
      ...fresh.setup,
      flags: flagsOf(earlier),
      looked: [...new Set([...earlier.setup.looked, ...fresh.setup.looked])],
    },
    earlierBases: distinctBases([...(earlier.earlierBases ?? []), earlier.setup.base]),
    spentBefore: { cost, billed },
    cost: cost + fresh.cost,
    estimated: (earlier.estimated ?? 0) + (fresh.estimated ?? 0) || undefined,
    billed: billed + fresh.billed,
    tokens: tokens + fresh.tokens,
    // Senders' names are unique only within one opening.
    lastBatch: {},
    lastId: { ...earlier.lastId },
    ...{ pausedByUser: undefined, diskFull: undefined, ignored: undefined },
    // What stopped the whole night is found again if it still holds.
    needsYou: earlier.needsYou.filter(({ id, task }) => task !== undefined || !id.startsWith('N')),
  };
  applyBatch(record, { sender: 'reopened', batch: 1, events: [{ type: 'note', text: 'Reopened', at: fresh.started }] });
  return record;
}
