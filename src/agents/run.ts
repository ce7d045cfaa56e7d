import { stripVTControlCharacters } from 'node:util';
import prettyMs from 'pretty-ms';
import type { AgentStep } from '../domain/answers.js';
import type { AgentRun, Briefing, Failure, RunEnd, Session, Spend } from '../domain/briefing.js';
import type { Agent } from '../domain/settings.js';
import { readTail } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { describeExcess } from '../jobs/excess.js';
import { listJobs } from '../jobs/list.js';
import type { JobResult } from '../jobs/spec.js';
import type { Adapter, Reading, Turn } from './adapter.js';
import { checkAnswer } from './answer.js';
import { conversationsDir } from './conversations.js';
import { findAnswer } from './find-answer.js';
import { jobHome, runLaunch } from './job-home.js';
import { agentName } from './name.js';
import { openAdapter } from './open.js';
import { writePrompt } from './prompt.js';
import { blockIfBypassed, refusalsBehind } from './refusals.js';
import { renewLogin } from './renew.js';
import { installRepair } from './repairs.js';
import { BadConfig } from './user-config.js';

export interface AgentCall<S extends AgentStep = AgentStep> {
  id: string;
  agent: Agent;
  cwd: string;
  slot?: number;
  briefing: Briefing<S>;
  session?: Session;
  /** Dollars that this run may spend. */
  budget?: number;
  /** The least that the silence limit and the agent's shell timeout may be. */
  minTimeoutMs?: number;
}

const MAX_JOBS = 10;

/**
 * Runs an agent for one step. A job that was lost, could not resume or outlived its access token is followed by
 * another, `<id>.2` and so on. The ids follow from the results, so a repeated call attaches to the same jobs.
 */
export async function runAgent<S extends AgentStep>(profile: Profile, call: AgentCall<S>): Promise<AgentRun<S>> {
  try {
    return await runJobs(profile, call);
  } catch (error) {
    if (!(error instanceof BadConfig)) throw error;
    const outage = { cause: 'login', message: error.message, repair: error.repair } as const;
    return { end: 'unavailable', outage, spend: { billed: false }, ms: 0, session: call.session, denials: [] };
  }
}

async function runJobs<S extends AgentStep>(profile: Profile, call: AgentCall<S>): Promise<AgentRun<S>> {
  const { agent, cwd, briefing } = call as AgentCall;
  const open = () => openAdapter(profile, agent);
  let { session } = call;
  let spend: Spend = { billed: true };
  let ms = 0;
  let interrupted = false;
  let renewed = false;
  const denials: AgentRun['denials'] = [];
  for (let number = 1; ; number++) {
    const id = number === 1 ? call.id : `${call.id}.${number}`;
    let adapter = await open();
    const renew = (suffix: string, stale: string) =>
      renewLogin(profile, { id: id + suffix, kind: agent.kind, stale }, open);
    if (adapter.renewal && (adapter.renewal.expiresAt ?? Infinity) < Date.now() + 60_000) {
      adapter = await renew('', adapter.renewal.accessToken);
    }
    const budget = call.budget === undefined ? undefined : call.budget - (spend.cost ?? 0);
    const { job, reading } = await runTurn(
      profile,
      adapter,
      { ...call, id, session, budget } as AgentCall,
      interrupted,
    );
    spend = add(spend, { ...reading.spend, billed: adapter.billed });
    ms += job.ms;
    denials.push(...(reading.denials ?? []), ...job.denials);
    session = reading.forgotten ? undefined : (reading.session ?? session);

    if (!reading.finished && job.end !== 'killed' && number < MAX_JOBS) {
      interrupted ||= job.end === 'lost';
      if (job.end === 'lost' || reading.forgotten) continue;
      // A key that worked for a while has expired.
      if (reading.outage?.cause === 'login' && adapter.rotates && reading.spend?.tokens) continue;
      if (reading.outage?.cause === 'login' && adapter.renewal && !renewed) {
        renewed = true;
        const stale = adapter.renewal.accessToken;
        const followed = (await listJobs(profile, `${call.id}.${number + 1}`)).length > 0;
        if (followed || (await renew('.refused', stale)).renewal?.accessToken !== stale) continue;
      }
    }
    const end = await endOf(agent, briefing.step as S, job, reading);
    if (end.end === 'answered' && 'outcome' in end.answer && 'base' in briefing) {
      denials.push(...(await refusalsBehind(profile, job, end.answer)));
      Object.assign(end.answer, await blockIfBypassed(profile, { cwd, base: briefing.base }, denials));
    }
    const distinct = new Map(denials.map((denial) => [denial.call, denial]));
    return { ...end, spend, ms, session, denials: [...distinct.values()].slice(0, 20) };
  }
}

function add(before: Spend, now: Spend): Spend {
  const sum = (key: 'cost' | 'estimated' | 'tokens') =>
    now[key] === undefined ? before[key] : now[key] + (before[key] ?? 0);
  return { ...now, cost: sum('cost'), estimated: sum('estimated'), tokens: sum('tokens') };
}

const PING_MS = 60_000;

/** Starts the CLI once, or attaches to that job, and reads what it printed. */
async function runTurn(
  profile: Profile,
  adapter: Adapter,
  { id, agent, cwd, slot, briefing, session, budget, minTimeoutMs = 0 }: AgentCall,
  interrupted: boolean,
): Promise<{ job: JobResult; reading: Reading }> {
  const { limits } = profile.settings;
  const isImplementer = briefing.step === 'implement' || briefing.step === 'fix';
  const turn: Turn = {
    id,
    briefing,
    prompt: await writePrompt(profile, briefing, interrupted),
    cwd,
    home: jobHome(profile, id),
    conversations: conversationsDir(profile, agent.kind, cwd, isImplementer),
    session,
    budget,
    // Short of the silence limit, so that a hung command costs the agent that command and not the run.
    shellTimeoutMs: Math.round(Math.max(limits.silence * 0.9, minTimeoutMs)),
  };
  const deadlines =
    briefing.step === 'ping'
      ? { timeoutMs: PING_MS }
      : { timeoutMs: limits.agent, silenceMs: Math.round(Math.max(limits.silence, minTimeoutMs / 0.9)) };
  const frame = { id, cwd, slot, readOnly: briefing.step === 'ping', ...deadlines };
  const job = await runLaunch(profile, frame, await adapter.launch(turn), turn.conversations);
  return { job, reading: await adapter.read(job, turn) };
}

const NOT_FOUND = 127;

/** How a run ended, from what its CLI printed and how its job did. */
export async function endOf<S extends AgentStep>(
  agent: Agent,
  step: S,
  job: JobResult,
  reading: Reading,
): Promise<RunEnd<S>> {
  const { finished, answer, message, outage, failure } = reading;
  const failed = (cause: Failure['cause'], message: string): RunEnd<S> => ({
    end: 'failed',
    cause,
    message: brief(message),
  });
  if (job.end === 'killed') return failed('killed', 'It was stopped.');
  if (job.excess) return failed('exceeded', `It ${describeExcess(job.excess)}.`);
  if (finished && step === 'ping' && agent.kind !== 'command') return checkAnswer(step, {});
  if (finished) return answer === undefined && message ? findAnswer(step, message) : checkAnswer(step, answer);
  if (outage && (!failure || step === 'ping'))
    return { end: 'unavailable', outage: { ...outage, message: brief(outage.message) } };
  // With no status, it may be a passing fault of the network in words that are new to us.
  if (step === 'ping' && failure?.cause === 'unknown' && !failure.status)
    return { end: 'unavailable', outage: { cause: 'unknown', message: brief(failure.message) } };
  if (failure) return failed(failure.cause, failure.message);
  if (job.end === 'timeout') return failed('timeout', `It outran its time limit, after ${prettyMs(job.ms)}.`);
  if (job.end === 'silent') return failed('silent', `It went silent, and was ended after ${prettyMs(job.ms)}.`);
  const stderr = await readTail(job.stderr, 800);
  if (job.exitCode === NOT_FOUND && !(await readTail(job.stdout, 100))) {
    const message = brief(`${agentName(agent)} is not installed, or not on PATH. ${stderr}`);
    return { end: 'unavailable', outage: { cause: 'missing', message, repair: installRepair(agent) } };
  }
  if (job.exitCode) return failed('crashed', `It exited with status ${job.exitCode}. ${stderr}`);
  return failed(job.end === 'lost' ? 'crashed' : 'invalid', `It ended with no answer. ${stderr}`);
}

const brief = (message: string): string => stripVTControlCharacters(message.slice(0, 1000)).trim();
