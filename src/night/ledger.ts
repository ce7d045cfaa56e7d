import { join } from 'node:path';
import { z } from 'zod';
import { agentName, outageKey, outagesOf } from '../agents/name.js';
import { isBilled } from '../agents/open.js';
import { type AgentCall, runAgent } from '../agents/run.js';
import type { AgentStep } from '../domain/answers.js';
import type { AgentRun } from '../domain/briefing.js';
import { limitReached, shareOfBudget } from '../domain/budget.js';
import type { NightEvent } from '../domain/events.js';
import { type Outage, outageSchema, withRetryTime } from '../domain/outage.js';
import type { Agent } from '../domain/settings.js';
import type { Limit } from '../domain/task.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { listJobs } from '../jobs/list.js';
import type { RecordWriter } from './writer.js';

export interface Metered<S extends AgentStep> {
  /** Absent when a limit let no run start. */
  run?: AgentRun<S>;
  limit?: Limit;
}

const knownSchema = z.object({
  outages: z.record(z.string(), outageSchema),
  limit: z.object({ text: z.string(), hard: z.boolean() }).optional(),
});
type Known = z.infer<typeof knownSchema>;

/** Every agent run of a night goes through here: what one run learns of a limit, no other pays to learn. */
export class Ledger {
  readonly #profile: Profile;
  readonly #store: RecordWriter;
  readonly #known: Promise<Known>;
  /** The caps of the runs in flight. */
  readonly #promised = new Map<string, number>();

  constructor(profile: Profile, outages: Known['outages'], store: RecordWriter) {
    this.#profile = profile;
    this.#store = store;
    this.#known = readNote(this.#file(), knownSchema).then((known) => known ?? { outages });
  }

  async run<S extends AgentStep>(call: AgentCall<S>, task?: number): Promise<Metered<S>> {
    const { settings } = this.#profile;
    const { record } = this.#store;
    const known = await this.#known;
    const binds = known.limit?.hard || opensTask(call as AgentCall);
    const spent = limitReached(settings, record) ?? (binds ? known.limit : undefined);
    const away = await this.outageOf(call.agent, call.briefing.step);
    // A run that began before a restart is paid for already.
    if ((spent || away) && (await listJobs(this.#profile, call.id)).length === 0) {
      if (spent || !away) return { limit: spent };
      await this.#store.add(`${call.id}:away`, ...repairOf(call.agent, away));
      return { run: { end: 'unavailable', outage: away, spend: { billed: false }, ms: 0, denials: [] } };
    }

    const run = await this.#runWithinBudget(call);
    if (run.end === 'unavailable') {
      run.outage = withRetryTime(run.outage, Date.now(), settings.limits.retry);
      known.outages[outageKey(call.agent, run.outage.cause) + dutyOf(call.agent, call.briefing.step)] = run.outage;
    }
    const repair = run.end === 'unavailable' ? repairOf(call.agent, run.outage) : [];
    const written = this.#store.add(`${call.id}:spent`, { type: 'spent', task, spend: run.spend }, ...repair);
    const limit = limitReached(settings, record, run.spend);
    if (limit && !known.limit?.hard) known.limit = limit;
    if (limit || run.end === 'unavailable') await writeNote(this.#file(), known);
    await written;
    return { run, limit };
  }

  /** Why an agent is not to be asked now. */
  async outageOf(agent: Agent, step: AgentStep = 'review'): Promise<Outage | undefined> {
    const { outages } = await this.#known;
    const known = [...outagesOf(outages, agent, dutyOf(agent, step)), ...outagesOf(outages, agent)];
    return known.find(({ retryAt = '' }) => Date.now() < Date.parse(retryAt));
  }

  async #runWithinBudget<S extends AgentStep>(call: AgentCall<S>): Promise<AgentRun<S>> {
    const { settings } = this.#profile;
    const { record } = this.#store;
    const counts = settings.limits.cost !== undefined || (await isBilled(this.#profile, call.agent));
    const promised = [...this.#promised.values()].reduce((sum, dollars) => sum + dollars, 0);
    const budget = counts ? shareOfBudget(settings, record, promised) : undefined;
    this.#promised.set(call.id, budget ?? 0);
    try {
      return await runAgent(this.#profile, { ...call, budget });
    } finally {
      this.#promised.delete(call.id);
    }
  }

  #file(): string {
    return join(nightDir(this.#profile), 'ledger.json');
  }
}

// A limit that only starts no more tasks may be known before the night has heard of it, as from the planner's run.
const opensTask = ({ briefing, session }: AgentCall): boolean =>
  briefing.step === 'implement' &&
  !session &&
  !briefing.interrupted &&
  briefing.units.length + briefing.attempts.length === 0;

const DUTIES: Record<AgentStep, string> = {
  ping: 'ping',
  plan: 'plan',
  propose: 'plan',
  implement: 'work',
  fix: 'work',
  review: 'review',
  challenge: 'review',
};

// One program may pass its steps on to different models, so a review's outage says nothing of its implementer.
const dutyOf = (agent: Agent, step: AgentStep): string => (agent.kind === 'command' ? ` ${DUTIES[step]}` : '');

// Worded without the agent's own message, so that every run that meets it makes the same one entry.
function repairOf(agent: Agent, { cause, repair }: Outage): NightEvent[] {
  const state = {
    login: 'is not logged in',
    missing: 'cannot run',
    limit: 'is at its limit',
    outage: 'is unavailable',
  }[cause];
  return repair ? [{ type: 'needsYou', text: `${agentName(agent)} ${state}. ${repair}` }] : [];
}
