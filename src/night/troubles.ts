import { z } from 'zod';
import { agentKey, agentName, outageKey } from '../agents/name.js';
import type { AgentStep } from '../domain/answers.js';
import type { Failure } from '../domain/briefing.js';
import type { NightEvent } from '../domain/events.js';
import { isRejection, MAX_TRIES, type Outage, signatureOf } from '../domain/outage.js';
import type { NightRecord } from '../domain/record.js';
import type { Agent, Role } from '../domain/settings.js';
import { digest } from '../home/digest.js';

/** Something that keeps an agent from answering, and that the user should hear of. */
export const troubleSchema = z.object({
  /** Who met it. An answer to the same ends it. */
  subject: z.string(),
  /** Equal for troubles that have one cause, and so share one entry. */
  cause: z.string(),
  /** What the entry says before and after the tasks that it names. */
  what: z.string(),
  advice: z.string(),
  /** Set where the agent answers a ping, and failed on one task's prompts or the planner's. */
  prompt: z.object({ task: z.number().optional(), duty: z.string(), runs: z.array(z.string()) }).optional(),
  /** By itself it gets a blocker or a note, and no entry. */
  onlyIfShared: z.boolean().optional(),
});
export type Trouble = z.infer<typeof troubleSchema>;

export const DUTIES: Record<AgentStep, string> = {
  ping: 'ping',
  plan: 'plan',
  propose: 'plan',
  implement: 'work',
  fix: 'work',
  review: 'review',
  challenge: 'review',
};

const STATES: Record<Outage['cause'], string> = {
  login: 'is not logged in',
  missing: 'cannot run',
  limit: 'is at its limit',
  outage: 'is unavailable',
  unknown: 'fails on every prompt',
};

export const SEE_TO_AGENT = 'Run the agent by hand and put that right, then run: `nightshift start`';

/** Nothing for an outage that waiting should cure. */
export function troubleOfOutage(subject: string, agent: Agent, outage: Outage): Trouble | undefined {
  const { cause, message, repair, named, tries = 0 } = outage;
  const endless = cause === 'limit' && !named && tries >= MAX_TRIES;
  if (!repair && cause !== 'unknown' && !endless) return undefined;
  return {
    subject,
    cause: digest(cause === 'unknown' ? [agentKey(agent), signatureOf(message)] : [outageKey(agent, cause), repair]),
    what: `${agentName(agent)} ${STATES[cause]}`,
    advice: `“${message}” ${repair ?? SEE_TO_AGENT}`,
  };
}

export const promptSubject = (step: AgentStep, task: number | undefined): string => `${DUTIES[step]} ${task ?? ''}`;

export function troubleOfPrompt(
  { agent, step, task, role, runs }: { agent: Agent; step: AgentStep; task?: number; role?: Role; runs: string[] },
  { cause, message }: Failure,
): Trouble {
  const duty = DUTIES[step];
  const reword = duty === 'review' ? 'Review the branch yourself' : 'Reword the task';
  const remedy = cause === 'refused' ? reword : 'Put that right';
  return {
    subject: promptSubject(step, task),
    cause: digest([agentKey(agent), signatureOf(message)]),
    what: `${agentName(agent)} ${cause === 'refused' ? 'refused' : 'failed on'}`,
    advice: `“${message}” ${remedy}, or set another \`agents.${role ?? 'planner'}\` in nightshift.yaml. The next night asks again.`,
    prompt: { task, duty, runs },
    onlyIfShared: duty !== 'review' && !isRejection(cause),
  };
}

interface Entry {
  task?: number;
  topic: string;
  text: string;
}

/** What changes under Needs you when a run of `subject` takes the troubles from `before` to `after`. */
export function troubleEvents(record: NightRecord, subject: string, before: Trouble[], after: Trouble[]): NightEvent[] {
  const [old, now] = [entriesOf(before), entriesOf(after)];
  const same = (a: Entry) => (b: Partial<Entry>) => a.task === b.task && a.topic === b.topic;
  const topic = promptTopic(subject);
  // An entry may be from before the night was reopened, or have gone when its task was.
  const own = record.needsYou.flatMap(({ task, text, topic: other }) => (other === topic ? { task, topic, text } : []));
  const gone = [...old, ...own].filter((entry) => !now.some(same(entry)));
  const fresh = now.filter(
    (entry) => entry.topic === topic || !old.some((other) => same(entry)(other) && other.text === entry.text),
  );
  return [
    ...gone.map(({ task, topic }): NightEvent => ({ type: 'resolved', task, topic })),
    ...fresh.map((entry): NightEvent => ({ type: 'needsYou', ...entry })),
  ];
}

const promptTopic = (subject: string): string => `agent ${subject}`;

/** One for each cause. A prompt's failure counts once it has repeated. */
function entriesOf(troubles: Trouble[]): Entry[] {
  const lasting = troubles.filter(({ prompt }) => !prompt || prompt.runs.length > 1);
  return [...new Set(lasting.map(({ cause }) => cause))].flatMap((cause): Entry[] => {
    const group = lasting.filter((trouble) => trouble.cause === cause);
    const first = group.find(({ prompt }) => !prompt) ?? group[0];
    if (!first || (first.onlyIfShared && group.length === 1)) return [];
    const { what, advice, prompt } = first;
    if (!prompt) return [{ topic: `agent ${cause}`, text: `${what}: ${advice}` }];
    const text = `${what} ${group.map(nameOfPrompt).join(', ')}: ${advice}`;
    // The planner's prompt holds every task's text, so what it shares with one task is that task's.
    const [owner = first, another] = group.filter((trouble) => trouble.prompt?.task !== undefined);
    if (another) return [{ topic: `agent ${cause}`, text }];
    return [{ task: owner.prompt?.task, topic: promptTopic(owner.subject), text }];
  });
}

function nameOfPrompt({ prompt }: Trouble): string {
  if (prompt?.task === undefined) return 'the plan';
  return `${prompt.duty === 'review' ? 'the review of ' : ''}task ${prompt.task}`;
}
