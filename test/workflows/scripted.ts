import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { failIfRed } from '../../src/activities/gate.js';
import { closingEvents, endingEvents } from '../../src/domain/endings.js';
import { newTask, stateOf } from '../../src/domain/roster.js';
import { clockFor, rulesFor } from '../../src/domain/rules.js';
import { choicesSchema, settingsSchema } from '../../src/domain/settings.js';
import { packageFile } from '../../src/home/paths.js';
import { awaitTask } from '../../src/night/temporal.js';
import { applyBatch } from '../../src/record/reducer.js';
import { serverFlags } from '../../src/service/server.js';
import { reviewFirst } from '../support/calls.js';
import { eventually } from '../support/eventually.js';
import { sampleRecord } from '../support/record.js';

// The built workflows on a real server, with activities that only answer.

const nights = new Map();
let env;
let worker;
let running;

beforeAll(async () => {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const path = execFileSync('which', ['temporal'], { encoding: 'utf8' }).trim();
  env = await TestWorkflowEnvironment.createLocal({
    server: { executable: { type: 'existing-path', path }, extraArgs: serverFlags() },
  });
  const activities = Object.keys(usual({})).map((name) => [
    name,
    (first, ...rest) => nights.get((first.night ?? first).nightId).call(name, first, ...rest),
  ]);
  worker = await Worker.create({
    connection: env.nativeConnection,
    taskQueue: 'scripted',
    activities: Object.fromEntries(activities),
    workflowBundle: { codePath: packageFile('dist', 'workflows.js') },
    maxHeartbeatThrottleInterval: '100ms',
    shutdownForceTime: '30s',
  });
  running = worker.run();
});

afterAll(async () => {
  worker.shutdown();
  await running;
  await env.teardown();
});

export const answered = (answer) => ({ run: { end: 'answered', answer, ms: 1, denials: [], spend: {} } });
export const unavailable = (retryAt) => ({
  run: { end: 'unavailable', outage: { cause: 'limit', message: 'At its limit.', retryAt }, ms: 0, denials: [] },
});
export const gate = (commit, symptom) => ({
  green: !symptom,
  weakened: [],
  failure: symptom && { symptom, output: 'Its output.', denials: [] },
  receipt: { commit, runs: [], evidence: 'checked', reason: '', notVerified: [] },
});

/** Waits as a real activity does: it hears of a cancellation, and ends with the worker. */
export async function holdUntil(holds) {
  const context = Context.current();
  for (; !holds(); await context.sleep(20)) context.heartbeat();
}

function usual(night) {
  let commits = 0;
  const worktrees = {};
  const size = { files: 1, added: 1, removed: 0 };
  return {
    record(_, batches) {
      for (const batch of batches) applyBatch(night.record, batch);
    },
    askPlanner() {},
    planAhead: () => [],
    changedByPlan: () => [],
    plan: () => ({ tasks: night.record.tasks.map((task) => stateOf(night.record, task, true)) }),
    baseline() {},
    openWork({ number }, { parents: [first = 'base'], resume, ahead }) {
      if (!resume?.done) night.add({ type: 'task', task: number, set: { status: 'running' } });
      const { head = first, base = first, lastReviewed = base } = resume ?? {};
      return {
        head,
        tree: head,
        base,
        lastReviewed,
        units: [],
        editedTests: [],
        toMerge: [],
        provisional: ahead && first,
      };
    },
    askAgent: (_, { order }) => answered('head' in order ? { verdict: 'approve' } : { outcome: 'complete' }),
    snapshot({ number }, { parents: [head], afterAgent }) {
      if (afterAgent) worktrees[number] = `commit${++commits}`;
      const commit = worktrees[number] ?? head;
      return { commit, tree: commit, subject: '', size, violations: [], leftOut: [], editedTests: [], decisions: [] };
    },
    verify: (_, { commit }) => gate(commit),
    stress: () => ({ untested: [], flaky: [], provenBy: [] }),
    reproduce: () => ({ result: 'failed', detail: 'It exited with status 1.' }),
    advance: () => size,
    findUsersWork() {},
    moveDraft: (_, { onto }) => ({ tree: onto, conflicts: [] }),
    dropDraft() {},
    mergeIn() {},
    moveOffWithdrawn() {},
    push: () => true,
    publish: () => true,
    closeWork() {},
    releaseIssue() {},
    endJobs(_, prefix) {
      night.endedJobs.push(prefix);
    },
    takeRequest: () => ({ amendment: {}, tasks: [] }),
    refresh: () => ({}),
    rehearse: () => ({ base: 'base', result: 'green' }),
    wasRewritten: () => false,
    awaitTask: (_, workflowId) => awaitTask(env.client, workflowId),
    salvage: (_, { number }, ending) => ending && night.add(...endingEvents(number, ending, new Date().toISOString())),
    closeNight: (_, set) => night.add(...closingEvents(night.record, set, new Date().toISOString())),
  };
}

/**
 * Starts a night. `tasks` lists each task's parents. A function in `script` stands in for the activity of its name, and
 * is given the night first; where it gives nothing, the usual answer follows. The activity `neverBegins` fails before it
 * does anything.
 */
export async function startNight({ tasks = [[]], settings = {}, script = {}, neverBegins } = {}) {
  const id = randomUUID();
  const planned = tasks.map((dependsOn, at) =>
    newTask({ number: at + 1, key: `k${at}`, slug: `t${at + 1}`, title: 'Task', source: '', textHash: '', dependsOn }),
  );
  const empty = { needsYou: [], blockers: [], decisions: [], suggestions: [], timeline: [], rehearsal: undefined };
  const night = {
    record: { ...sampleRecord(), ...empty, status: 'running', tasks: planned },
    calls: [],
    endedJobs: [],
    add: (...events) =>
      applyBatch(night.record, {
        sender: randomUUID(),
        batch: 1,
        events: events.map((event) => ({ ...event, at: new Date().toISOString() })),
      }),
    async call(name, first, ...rest) {
      if (name === neverBegins) throw ApplicationFailure.nonRetryable('It could not begin.');
      answers.record(undefined, first.batches ?? []);
      night.calls.push({ name, number: first.number, order: rest[0] });
      const result = (await script[name]?.(night, first, ...rest)) ?? (await answers[name](first, ...rest));
      return name === 'verify' ? failIfRed(result) : result;
    },
    count: (name, number) =>
      night.calls.filter((call) => call.name === name && (!number || call.number === number)).length,
    orders: (number = 1) =>
      reviewFirst(
        night.calls.flatMap((call) => (call.name === 'askAgent' && call.number === number ? call.order.order : [])),
      ),
    steps: (number) => night.orders(number).map(({ step }) => step),
    statuses: () => night.record.tasks.map(({ status }) => status),
    noted: (words) => eventually(() => night.record.timeline.some(({ text }) => text.includes(words)), words),
    handle: env.client.workflow.getHandle(id),
    taskHandle: (number) => env.client.workflow.getHandle(`${id}/t${number}`),
  };
  const answers = usual(night);
  nights.set(id, night);
  const [parsed, choices] = [settingsSchema.parse(settings), choicesSchema.parse({})];
  const rules = rulesFor(parsed, choices, clockFor(parsed, choices, Date.now()));
  const input = { night: { repoId: 'repo', nightId: id }, rules, hasWork: true, hasPulls: false };
  await env.client.workflow.start('night', { workflowId: id, taskQueue: 'scripted', args: [input] });
  return night;
}

export async function runNight(options) {
  const night = await startNight(options);
  return Object.assign(night, { result: await night.handle.result() });
}

/** An `askAgent` whose implementers hold on until `night.go` is set or their jobs are ended. */
export async function holdsOn(night, { id }, { order }) {
  if (order.step === 'implement') await holdUntil(() => night.go || night.endedJobs.some((end) => id.startsWith(end)));
}
