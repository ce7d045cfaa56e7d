import type { AgentOrder, BaselineRun, Briefing, Session } from '../domain/briefing.js';
import { type Baseline, type CheckRun, localChecks, slowestCheckMs } from '../domain/evidence.js';
import { DEPENDENCIES, leaveOf, pathsIn } from '../domain/leave.js';
import { Refusal } from '../domain/refusal.js';
import type { Role } from '../domain/settings.js';
import type { TaskStep } from '../domain/task.js';
import { recallResult } from '../gate/results.js';
import { treeOf } from '../git/commit.js';
import type { Profile } from '../home/profile.js';
import { bringServices } from '../jobs/services.js';
import { jobFor } from '../night/adopt.js';
import { copyIdOf, runInCopy } from '../night/copy.js';
import type { Metered } from '../night/ledger.js';
import type { Night } from '../night/night.js';
import { readyWorktree } from '../night/worktree.js';
import { describeHabits, readHabits } from '../report/commits/habits.js';

export interface AgentRequest {
  role: Role;
  order: AgentOrder;
  session?: Session;
  label: string;
  /** Another run of the task's goes on meanwhile, and the record shows that as its step. */
  beside?: boolean;
}

/** One run of an agent: an implementer in the task's worktree, a reviewer in a copy of the commit that it reviews. */
export async function askAgent(
  night: Night,
  step: TaskStep,
  { role, order, session, label, beside }: AgentRequest,
): Promise<Metered<AgentOrder['step']>> {
  const { profile, opening, store } = night;
  const { number } = step;
  const agent = profile.settings.agents[role];
  if (!agent) throw new Refusal(`No ${role} is set.`);
  if (!beside) store.mention(step.id, { type: 'task', task: number, set: { step: label } });
  const [{ project }, { title, body, doneCheck, command, instruction }, id] = await Promise.all([
    night.planned(),
    night.assignment(number),
    jobFor(profile, step, role, order),
    // A reboot takes the services down.
    bringServices(profile, 'up'),
  ]);
  const leave = leaveOf(night.task(number));
  const { baseline } = store.record.setup;
  const briefing = {
    ...order,
    instruction,
    task: { number, title, body },
    doneCheck,
    command,
    checks: localChecks(project).map(({ run }) => run),
    allowed: [...profile.settings.boundary.allow, ...pathsIn(leave)],
    mayChangeDependencies: leave.includes(DEPENDENCIES) || undefined,
    baseline: baseline && (await withAllFailures(profile, baseline)),
    subjects: describeHabits(await readHabits(profile, opening.origin.base.commit)),
    taskFiles: opening.tonight.taskFiles,
  } as Briefing<AgentOrder['step']>;
  const call = { id, agent, briefing, session, minTimeoutMs: baseline && 3 * slowestCheckMs(baseline) };
  const asker = { task: number, role };
  if ('head' in order)
    return night.reviewSlots.lend({ id, copyId: copyIdOf(id) }, (slot) =>
      runInCopy(night, order.head, { ...call, slot }, asker),
    );
  const { dir } = await readyWorktree(night, step);
  return night.ledger.run({ ...call, cwd: dir, slot: step.slot }, asker);
}

/** The record names only the first few tests that fail in each run. */
async function withAllFailures(profile: Profile, { commit, runs }: Baseline): Promise<BaselineRun[]> {
  const complete = async (run: CheckRun): Promise<BaselineRun> => {
    if (run.result !== 'red') return run;
    const outcome = await recallResult(profile, await treeOf(profile, commit), run.command);
    return { ...run, failures: outcome?.report?.names.failed ?? run.failures };
  };
  return Promise.all(runs.map(complete));
}
