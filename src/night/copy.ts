import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentCall } from '../agents/run.js';
import type { AgentStep } from '../domain/answers.js';
import type { Project } from '../domain/evidence.js';
import { type Build, plantBuild } from '../gate/builds.js';
import { restoreTracked } from '../gate/command.js';
import { Ended } from '../gate/ended.js';
import { resetCheckout } from '../gate/reset.js';
import { buildOnce, openGate } from '../gate/trial.js';
import { checkOut, removeUntracked } from '../git/checkout.js';
import { changesBetween } from '../git/diff.js';
import { snapshotOf } from '../git/overlay.js';
import { copiesDir } from '../home/paths.js';
import { remove } from '../home/remove.js';
import { copyInto } from '../project/copy.js';
import { type InstallSnapshot, loadBareInstallSnapshot } from '../project/install-snapshot.js';
import { once } from '../project/once.js';
import { buildInPlace, lendCaches } from '../project/prepare-worktree.js';
import { planRerun } from '../project/rerun.js';
import { keepUsedInstall, plantInstall } from '../project/used-installs.js';
import { installedOnBase } from './baseline.js';
import type { Asker, Metered } from './ledger.js';
import type { Night } from './night.js';

/** What an agent's CLI loads from its working folder. */
const AGENT_FILES = [
  'CLAUDE*.md',
  'AGENTS*.md',
  '.claude',
  '.codex',
  '.pi',
  '.agents',
  'GEMINI.md',
  '.gemini',
  '.opencode',
  '.github',
];

interface Copy {
  /** What its jobs' ids start with. */
  id: string;
  dir: string;
  commit: string;
  slot?: number;
}

/** A job whose id starts with the agent's would be taken for one of its runs. */
export const copyIdOf = (agentId: string): string => agentId.replace(/[^.]+$/, 'copy-for-$&');

/** Runs a reviewer or the planner in a writable checkout of `commit` that no other job sees, and then deletes that. */
export async function runInCopy<S extends AgentStep>(
  night: Night,
  commit: string,
  call: Omit<AgentCall<S>, 'cwd'>,
  asker: Asker = {},
): Promise<Metered<S>> {
  const { profile, ledger } = night;
  const folder = join(copiesDir(profile), call.id);
  const copy = { id: copyIdOf(call.id), dir: join(folder, 'tree'), commit, slot: call.slot };
  const fill = call.briefing.step === 'plan' ? fillFromSetup : fillFromBaseline;
  const makeFolder = async (): Promise<void> => {
    await once(profile, copy.id, () => fill(night, copy, asker));
    // A step that is repeated after the copy has gone only reads its finished job.
    await mkdir(copy.dir, { recursive: true });
  };
  const result = await ledger.run({ ...call, cwd: copy.dir, makeFolder }, asker);
  // After an error the agent may still be running, and the next attempt finds it there.
  await keepUsedInstall(profile, copy.dir);
  await remove(folder);
  return result;
}

/** The plan waits for no build or check, since the user waits for the plan. */
async function fillFromSetup(night: Night, { dir, commit }: Copy): Promise<void> {
  const { profile } = night;
  const [seed] = await Promise.all([installedOnBase(night), checkOut(profile, dir, commit)]);
  if (seed) await plantInstall(profile, [seed], dir);
  await copyInto(profile, dir);
}

/** As the gate's checkouts are: the base's dependencies, and what setup and `prepare` make of this commit. */
async function fillFromBaseline(night: Night, copy: Copy, { task }: Asker): Promise<void> {
  const { profile, store } = night;
  const { id, dir, commit } = copy;
  const [{ project }, installed] = await Promise.all([night.planned(), loadBareInstallSnapshot(profile)]);
  const changes = installed ? await changesBetween(profile, installed.commit, commit) : [];
  const plant = ({ seeds }: InstallSnapshot): Promise<void> => plantInstall(profile, seeds, dir);
  await Promise.all([
    once(profile, `${id}.reset`, () => resetCheckout(profile, dir, commit, { installed, changes }, plant)),
    lendCaches(profile),
  ]);
  const rerun = await planRerun(profile, project, { installed, commit, changes });
  if (!rerun && project.prepare.length === 0) return;
  const build = await gatesBuild(night, project, copy);
  if (build) await once(profile, `${id}.planted`, () => plantBuild(build, dir));
  const failure = build ? undefined : await buildInPlace(profile, { ...copy, project }, rerun, project.prepare);
  if (failure) store.mention(id, { type: 'note', task, text: `Setup failed in an agent's own copy: ${failure}` });
  // The build runs the commit's own code, which must neither change what is reviewed nor instruct its reviewer.
  await removeUntracked(profile, dir, AGENT_FILES);
  await restoreTracked(profile, dir, commit);
  await copyInto(profile, dir);
}

/** The gate builds the same commit at the same time, so whichever of the two comes first does it for both. */
async function gatesBuild(
  { profile, store }: Night,
  project: Project,
  { id, commit }: Copy,
): Promise<Build | undefined> {
  const { baseline } = store.record.setup;
  if (!baseline) return undefined;
  const [gate, on] = await Promise.all([openGate(profile, { id, project, baseline }), snapshotOf(profile, commit)]);
  return buildOnce(gate, 'build', on).catch((error) => {
    // The agent's own job then reports that it was stopped.
    if (!(error instanceof Ended)) throw error;
    return undefined;
  });
}
