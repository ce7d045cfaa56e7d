import type { Past } from '../backlog/history.js';
import { tickMerged } from '../backlog/tick.js';
import { readPulls } from '../backlog/unavailable.js';
import { flagsOf } from '../domain/night-flags.js';
import type { NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { warn } from '../domain/verdict.js';
import { localBranches } from '../git/branches.js';
import { isAncestor, originUrls } from '../git/run.js';
import { openProfile } from '../home/open.js';
import type { Profile } from '../home/profile.js';
import { withMorningLock } from '../morning/lock.js';
import { probeBase } from '../preflight/base.js';
import { readRecords } from '../record/store.js';
import { plain } from '../report/text.js';
import { findForge } from './find-forge.js';
import { type Options, print, sayVerdicts } from './output.js';

/** Ticks what has merged in the working copy's task files. */
export async function tick(options: Options): Promise<void> {
  const profile = await openProfile({ repo: options.repo, env: process.env });
  const ticks = await withMorningLock(profile, 'tick', async () => tickMerged(profile, await readPast(profile)));
  const lines = [
    ...ticks.ticked.map(({ title, source }) => `Ticked ${title}  (${source})`),
    ...ticks.unticked.map(
      ({ title, source, reason, undone }) =>
        `${undone ? 'Not ticked' : 'Merged, but not ticked'}, as ${reason}: ${title}  (${source})`,
    ),
  ];
  print(options, ticks, plain(lines.join('\n')) || 'Nothing to tick: no open item has merged.');
}

async function readPast(profile: Profile): Promise<Past> {
  const records = await readRecords(profile);
  const [forge, base] = await Promise.all([findForge(profile), latestBase(profile, records)]);
  const { pulls, unavailable, verdicts } = await readPulls(forge);
  if (unavailable) verdicts.push(warn(`Only merges that git shows are ticked. ${unavailable}`, 'Run it again later.'));
  await sayVerdicts(verdicts);
  return { records, pulls, base };
}

/**
 * The default branch, or the one that is checked out if a night had that as its `--base`. It is taken on origin, or here
 * when it has merges that are not pushed yet.
 */
async function latestBase(profile: Profile, records: NightRecord[]): Promise<{ branch: string; commit: string }> {
  const local = await localBranches(profile);
  const remote = (await originUrls(profile)).length > 0;
  const chosen = records.map((record) => flagsOf(record).base).find((branch) => branch && branch === local.head);
  const choices = { ...profile.choices, base: chosen };
  const { base, origin, verdicts } = await probeBase({ ...profile, choices }, local, remote);
  if (!base) throw new Refusal(verdicts[0]?.text ?? 'There is no default branch.', verdicts[0]?.repair);
  if (remote && !origin)
    await sayVerdicts([
      warn(
        'Origin could not be fetched, so what merged or was reverted there since is not seen.',
        'Check: git fetch origin',
      ),
    ]);
  const ours = local.commits.get(base.branch);
  return ours && (await isAncestor(profile, base.commit, ours)) ? { ...base, commit: ours } : base;
}
