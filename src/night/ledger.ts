import { join } from 'node:path';
import { z } from 'zod';
import { outageKey, outageKeys } from '../agents/name.js';
import { isBilled } from '../agents/open.js';
import { type AgentCall, runAgent } from '../agents/run.js';
import type { AgentStep } from '../domain/answers.js';
import type { AgentRun, Failure } from '../domain/briefing.js';
import { limitReached, shareOfBudget } from '../domain/budget.js';
import { isGivenUp, isRejection, mayBeAgents, type Outage, outageSchema, withRetryTime } from '../domain/outage.js';
import type { Agent, Role } from '../domain/settings.js';
import type { Limit } from '../domain/task.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { listJobs } from '../jobs/list.js';
import type { Opening } from '../preflight/opening.js';
import { inPingFolder } from '../preflight/ping-folder.js';
import {
  DUTIES,
  promptSubject,
  SEE_TO_AGENT,
  type Trouble,
  troubleEvents,
  troubleOfOutage,
  troubleOfPrompt,
  troubleSchema,
} from './troubles.js';
import type { RecordWriter } from './writer.js';

export interface Metered<S extends AgentStep> {
  /** Absent when a limit let no run start. */
  run?: AgentRun<S>;
  limit?: Limit;
}

const knownSchema = z.object({
  outages: z.record(z.string(), outageSchema),
  troubles: z.array(troubleSchema).default([]),
  limit: z.object({ text: z.string(), hard: z.boolean() }).optional(),
});
type Known = z.infer<typeof knownSchema>;

/** The failures that may be the account's. A run that still has one has shown that the agent is there. */
const PINGED: Failure['cause'][] = ['refused', 'unknown', 'crashed', 'silent', 'timeout'];

/** Empty for the planner. */
export interface Asker {
  task?: number;
  role?: Role;
}

/** Every agent run of a night goes through here: what one run learns of a limit, no other pays to learn. */
export class Ledger {
  readonly #profile: Profile;
  readonly #opening: Opening;
  readonly #store: RecordWriter;
  readonly #known: Promise<Known>;
  /** The caps of the runs in flight. */
  readonly #promised = new Map<string, number>();

  constructor(profile: Profile, opening: Opening, store: RecordWriter) {
    this.#opening = opening;
    this.#profile = profile;
    this.#store = store;
    this.#known = readNote(this.#file(), knownSchema).then(
      (known) => known ?? { outages: opening.outages, troubles: [] },
    );
  }

  /** `makeFolder` is called only if the agent is to run. */
  async run<S extends AgentStep>(
    { makeFolder, ...call }: AgentCall<S> & { makeFolder?: () => Promise<void> },
    { task, role }: Asker = {},
  ): Promise<Metered<S>> {
    const { settings } = this.#profile;
    const { record } = this.#store;
    const known = await this.#known;
    const binds = known.limit?.hard || opensTask(call as AgentCall);
    const spent = limitReached(settings, record) ?? (binds ? known.limit : undefined);
    const away = await this.outageOf(call.agent, call.briefing.step);
    // A run that began before a restart is paid for already.
    if ((spent || away) && (await listJobs(this.#profile, call.id)).length === 0) {
      if (spent || !away) return { limit: spent };
      const run = { end: 'unavailable', outage: away, spend: { billed: false }, ms: 0, denials: [] } as AgentRun<S>;
      await this.#report(call as AgentCall, run, { task, role });
      return { run };
    }

    await makeFolder?.();
    const began = Date.now();
    const run = await this.#withCause(call, await this.#runWithinBudget(call), task);
    if (run.end === 'unavailable') run.outage = this.#noteOutage(known, call as AgentCall, run.outage);
    // An outage that was met while this run went on may be the later news.
    if (run.end === 'answered' || (run.end === 'failed' && PINGED.includes(run.cause)))
      for (const key of keysOf(call.agent, call.briefing.step))
        if (Date.parse(known.outages[key]?.retryAt ?? '') <= began) delete known.outages[key];
    const written = this.#store.add(`${call.id}:spent`, { type: 'spent', task, spend: run.spend });
    const limit = limitReached(settings, record, run.spend);
    if (limit && !known.limit?.hard) known.limit = limit;
    await Promise.all([written, this.#report(call as AgentCall, run, { task, role })]);
    return { run, limit };
  }

  /** Why an agent is not to be asked now. */
  async outageOf(agent: Agent, step: AgentStep = 'review'): Promise<Outage | undefined> {
    const { outages } = await this.#known;
    const known = keysOf(agent, step).flatMap((key) => outages[key] ?? []);
    return known.find(({ retryAt = '' }) => Date.now() < Date.parse(retryAt));
  }

  /** A ping tells whose fault an error is: if the agent cannot answer that either, it is not the prompt's. */
  async #withCause<S extends AgentStep>(call: AgentCall<S>, run: AgentRun<S>, task?: number): Promise<AgentRun<S>> {
    if (run.end !== 'failed' || !PINGED.includes(run.cause)) return run;
    const { agent, slot } = call;
    const id = `${call.id}.ping`;
    const ping = await inPingFolder(this.#profile, { name: id, base: this.#opening.origin.base.commit }, (cwd) =>
      this.#runWithinBudget({ id, agent, cwd, slot, briefing: { step: 'ping' } }),
    );
    await this.#store.add(`${id}:spent`, { type: 'spent', task, spend: ping.spend });
    if (ping.end === 'answered' || (ping.end === 'failed' && ['killed', 'budget'].includes(ping.cause))) return run;
    const { spend, ms, session, denials } = run;
    // A hang may be the network's, and pass.
    const repair = ping.end === 'failed' && ping.cause === 'timeout' ? undefined : SEE_TO_AGENT;
    const outage: Outage =
      ping.end === 'unavailable' ? ping.outage : { cause: 'unknown', message: run.message, repair };
    return { end: 'unavailable', outage, spend, ms, session, denials };
  }

  #noteOutage({ outages }: Known, { agent, briefing: { step } }: AgentCall, met: Outage): Outage {
    const key = outageKey(agent, met.cause) + dutyOf(agent, step);
    const earlier = outages[key]?.cause === met.cause ? outages[key] : undefined;
    // Runs that fail side by side are one try.
    const waited = !earlier || Date.now() >= Date.parse(earlier.retryAt ?? '');
    const tries = Math.max((earlier?.tries ?? 0) + Number(waited), 1);
    const pause = this.#profile.settings.limits.retry * (met.cause === 'unknown' ? 2 ** (tries - 1) : 1);
    const outage = withRetryTime({ ...met, tries }, Date.now(), pause);
    if (isGivenUp(outage)) outage.repair = SEE_TO_AGENT;
    outages[key] = outage;
    return outage;
  }

  /** Brings Needs you in line with what a run has shown, and saves all that is known. */
  async #report(call: AgentCall, run: AgentRun, { task, role }: Asker): Promise<void> {
    const known = await this.#known;
    const before = known.troubles;
    // A stand-in's reviews replace none, so how they go says nothing of the task's.
    const subject = role === 'standIn' ? '' : promptSubject(call.briefing.step, task);
    known.troubles = troublesAfter(known, call, run, subject, { task, role });
    const events = troubleEvents(this.#store.record, subject, before, known.troubles);
    const written = events.length > 0 && this.#store.add(`${call.id}:troubles`, ...events);
    await Promise.all([written, writeNote(this.#file(), known)]);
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

// One program may pass its steps on to different models, so a review's outage says nothing of its implementer.
const dutyOf = (agent: Agent, step: AgentStep): string => (agent.kind === 'command' ? ` ${DUTIES[step]}` : '');

/** Preflight's outages have no duty. */
const keysOf = (agent: Agent, step: AgentStep): string[] => [
  ...new Set(outageKeys(agent).flatMap((key) => [key + dutyOf(agent, step), key])),
];

function troublesAfter(
  { troubles: before, outages }: Known,
  { id, agent, briefing: { step } }: AgentCall,
  run: AgentRun,
  subject: string,
  asker: Asker,
): Trouble[] {
  const keys = keysOf(agent, step);
  const troubles = before.filter((trouble) => !keys.includes(trouble.subject) || outages[trouble.subject]);
  if (run.end === 'answered') return troubles.filter((trouble) => trouble.subject !== subject);
  if (run.end === 'unavailable') {
    const key = keys.find((key) => outages[key] === run.outage) ?? '';
    const met = troubleOfOutage(key, agent, run.outage);
    if (!met) return troubles;
    const outdated = keys.filter((other) => other !== key);
    return withTrouble(troubles, met).filter((trouble) => !outdated.includes(trouble.subject));
  }
  const counts = DUTIES[step] === 'review' || isRejection(run.cause) || mayBeAgents(run.cause);
  if (!subject || !counts || run.cause === 'killed' || run.cause === 'budget') return troubles;
  const earlier = troubles.find((trouble) => trouble.subject === subject)?.prompt?.runs ?? [];
  const runs = [...new Set([...earlier, id])].slice(-2);
  return withTrouble(troubles, troubleOfPrompt({ ...asker, agent, step, runs }, run));
}

/** The first wording of a cause stands, so that its entry keeps its id. */
function withTrouble(troubles: Trouble[], met: Trouble): Trouble[] {
  if (!troubles.some(({ subject }) => subject === met.subject)) return [...troubles, met];
  return troubles.map((old) => {
    if (old.subject !== met.subject) return old;
    return old.cause === met.cause ? { ...met, advice: old.advice } : met;
  });
}
