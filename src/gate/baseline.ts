import { join } from 'node:path';
import { z } from 'zod';
import { type Baseline, baselineSchema, localChecks, type Project } from '../domain/evidence.js';
import { checkOut, untrackedPaths } from '../git/checkout.js';
import { snapshotOf } from '../git/overlay.js';
import { digest } from '../home/digest.js';
import { ifPresent } from '../home/inside.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { baseGoCache } from '../jobs/policy/caches.js';
import { copiedPaths, copyInto } from '../project/copy.js';
import { saveGround } from '../project/ground.js';
import { installKey, setupTimeout } from '../project/install.js';
import { remove } from '../project/mirror.js';
import { findSeed, plantSeed, saveSeed } from '../project/seed.js';
import { once, remembered, shared } from '../project/steps.js';
import { Ended } from './ended.js';
import { judge, ranToEnd } from './judge.js';
import { type Outcome, outcomeSchema, passed, runCommand } from './outcome.js';
import type { Bench } from './pool.js';
import { keepResult } from './results.js';
import { restoreTracked, runStep } from './step.js';
import { whyUnusable } from './unusable.js';

export interface BaselineRequest {
  id: string;
  project: Project;
  commit: string;
}

const measuredSchema = baselineSchema.extend({ denials: outcomeSchema.shape.denials });

/** A baseline, with what the sandbox refused its failed commands. */
export type Measured = z.infer<typeof measuredSchema>;

/** Runs setup, prepare and the checks on the base, and keeps what they made for worktrees and the gate to start from. */
export function runBaseline(profile: Profile, request: BaselineRequest): Promise<Measured> {
  const { id, commit } = request;
  const bench = {
    id,
    dir: join(nightDir(profile), 'gate', `${id}.tree`),
    // No task's and no gate's, since it may run beside them.
    slot: 0,
    goCache: baseGoCache(profile),
  };
  return shared(profile, id, async () => {
    try {
      const baseline = await remembered(profile, id, measuredSchema, async () => {
        const outcomes = await measure(profile, request, bench);
        const denials = outcomes.flatMap((each) => (passed(each) ? [] : each.denials));
        const unusable = await whyUnusable(outcomes, denials);
        return { commit, runs: outcomes.map((each) => judge(each)), unusable, denials };
      });
      await remove(bench.dir);
      return baseline;
    } catch (error) {
      if (!(error instanceof Ended)) throw error;
      return {
        commit,
        runs: [],
        denials: [],
        unusable: { text: 'The baseline was stopped.', repair: 'Run: nightshift start' },
      };
    }
  });
}

export const slowestCheckMs = ({ runs }: Baseline): number =>
  Math.max(0, ...runs.filter(({ role }) => role !== 'setup').map(({ ms }) => ms));

async function measure(profile: Profile, { id, project, commit }: BaselineRequest, bench: Bench): Promise<Outcome[]> {
  const checks = localChecks(project);
  if (project.setup.length + project.prepare.length + checks.length === 0) return [];
  const [{ tree }] = await Promise.all([
    snapshotOf(profile, commit),
    once(profile, `${id}.out`, () => checkOut(profile, bench.dir, commit).then(() => copyInto(profile, bench.dir))),
  ]);
  const keys = project.setup.length > 0 ? [await installKey(profile, project, commit)] : [];
  const outcomes = keys[0] ? await install(profile, project, commit, bench, keys[0]) : [];
  if (!outcomes.every(passed)) return outcomes;
  const installed = keys.length;
  const run = async (role: Outcome['role'], at: number, command: string, exclusive?: boolean) => {
    const step = { role, command, exclusive, timeoutMs: profile.settings.limits.check, again: ranToEnd };
    const outcome = await runStep(profile, bench, commit, `${role}${at + 1}`, step);
    await keepResult(profile, tree, outcome);
    outcomes.push(outcome);
  };
  const keep = async (layer: string, roots: string[]) => {
    if (roots.length === 0) return;
    const key = digest(profile.nightId, id, commit, layer);
    await saveSeed(profile, key, bench.dir, roots);
    keys.push(key);
  };
  for (const [at, command] of project.prepare.entries()) await run('prepare', at, command);
  if (project.prepare.length > 0) await keep('prepared', await madePaths(profile, bench.dir));
  for (const [at, check] of checks.entries()) await run('check', at, check.run, check.exclusive);
  await keep('built', await cargoTargets(profile, bench.dir));
  await saveGround(profile, { commit, keys, built: keys.length > installed });
  return outcomes;
}

async function install(
  profile: Profile,
  project: Project,
  commit: string,
  bench: Bench,
  key: string,
): Promise<Outcome[]> {
  const { id, dir, slot } = bench;
  const reused = await remembered(profile, `${id}.reused`, z.boolean(), async () => {
    const seed = await findSeed(profile, key);
    if (seed) await plantSeed(profile, seed, dir);
    return seed !== undefined;
  });
  const outcomes: Outcome[] = [];
  if (reused) return outcomes;
  for (const [at, command] of project.setup.entries()) {
    const job = { id: `${id}.setup${at + 1}`, cwd: dir, slot, command, timeoutMs: setupTimeout(profile) };
    outcomes.push(await runCommand(profile, { ...job, kind: 'setup' }, 'setup'));
    if (!outcomes.every(passed)) return outcomes;
  }
  await once(profile, `${id}.installed`, async () => {
    await restoreTracked(profile, dir, commit);
    await saveSeed(profile, key, dir, await madePaths(profile, dir));
  });
  return outcomes;
}

// The `copy` files are brought afresh each time.
async function madePaths(profile: Profile, dir: string): Promise<string[]> {
  const [made, copied] = await Promise.all([untrackedPaths(profile, dir), copiedPaths(profile)]);
  return made.filter((root) => /node_modules$/.test(root) || !copied.some((path) => isWithin(path, root)));
}

// Of all that the checks write, only a compiler's cache is kept.
async function cargoTargets(profile: Profile, dir: string): Promise<string[]> {
  const roots = await untrackedPaths(profile, dir);
  const marks = await Promise.all(roots.map((root) => ifPresent(join(dir, root, '.rustc_info.json'))));
  return roots.filter((_, at) => marks[at]);
}
