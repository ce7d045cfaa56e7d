import type { Step } from '../domain/answers.js';
import type { AgentRun, Briefing, Session, Spend } from '../domain/briefing.js';
import type { Agent } from '../domain/settings.js';
import type { Profile } from '../home/profile.js';
import { listJobs } from '../jobs/list.js';
import { endOf } from './ending.js';
import { openAdapter } from './open.js';
import { blockIfBypassed, refusalsBehind } from './refusals.js';
import { renewLogin } from './renew.js';
import { runTurn } from './turn.js';
import { BadConfig } from './user-config.js';

export interface AgentCall<S extends Step = Step> {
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

const MOST_JOBS = 10;

/**
 * Runs an agent for one step. A job that was lost, could not resume or outlived its access token is followed by
 * another, `<id>.2` and so on. The ids follow from the results, so a repeated call attaches to the same jobs.
 */
export async function runAgent<S extends Step>(profile: Profile, call: AgentCall<S>): Promise<AgentRun<S>> {
  try {
    return await runJobs(profile, call);
  } catch (error) {
    if (!(error instanceof BadConfig)) throw error;
    const outage = { cause: 'login', message: error.message, repair: error.repair } as const;
    return { end: 'unavailable', outage, spend: { billed: false }, ms: 0, session: call.session, denials: [] };
  }
}

async function runJobs<S extends Step>(profile: Profile, call: AgentCall<S>): Promise<AgentRun<S>> {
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

    if (!reading.finished && job.end !== 'killed' && number < MOST_JOBS) {
      interrupted ||= job.end === 'lost';
      if (job.end === 'lost' || reading.forgotten) continue;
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
