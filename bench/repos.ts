// Tries real repositories: `doctor` with no settings, and then their own merged commits as the tasks of a night.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import type { TaskRecord } from '../src/domain/record.js';
import { clip, oneLine } from '../src/report/text.js';
import { Clone, clonesIn, fromCaller, lendToolchains } from './support/clone.js';
import { share } from './support/figures.js';
import { type Merged, pickCommits } from './support/history.js';
import { onStage } from './support/stage.js';

const USAGE = 'npm run bench -- repos FOLDER [--commits 4] [--tested 2] [--logs FOLDER]';
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: 'string' }, tested: { type: 'string' }, logs: { type: 'string' } },
});
const count = z.coerce.number().int().min(0);
const wanted = z.object({ commits: count.default(4), tested: count.default(2) }).parse(values);

const baselines: ('no settings' | 'one block' | 'unusable')[] = [];
const tasks: { tested: boolean; verified: boolean; proven: boolean; passesOnBase: boolean }[] = [];

function keep(name: string, text: string): void {
  if (!values.logs) return;
  mkdirSync(fromCaller(values.logs), { recursive: true });
  writeFileSync(join(fromCaller(values.logs), name), text);
}

async function tryBaseline(clone: Clone, name: string): Promise<(typeof baselines)[number]> {
  const first = await clone.doctor();
  keep(`${name}.doctor.txt`, first.said);
  if (first.usable) return 'no settings';
  if (!first.block) return 'unusable';
  clone.paste(first.block);
  const second = await clone.doctor();
  keep(`${name}.pasted.txt`, second.said);
  return second.usable ? 'one block' : 'unusable';
}

function tell(
  { commit, subject, tested }: Merged,
  task: Pick<TaskRecord, 'evidence' | 'receipt' | 'note'> & { status: string },
): void {
  const { status, evidence = '', receipt, note } = task;
  const why = status === 'done' ? receipt?.reason : note;
  const verified = status === 'done' && (evidence === 'proven' || evidence === 'checked');
  const proven = verified && evidence === 'proven';
  const passesOnBase = verified && !receipt?.runs.some(({ role, result }) => role === 'proof' && result === 'red');
  tasks.push({ tested, verified, proven, passesOnBase });
  const columns = [commit.slice(0, 7), tested ? 'tested' : '      ', `${status} ${evidence}`.padEnd(16)];
  console.log(`  ${columns.join('  ')}${clip(oneLine(subject), 70)}`);
  if (why && !(tested ? proven : verified)) console.log(`           ${clip(oneLine(why), 300)}`);
}

async function replay(clone: Clone, name: string, commits: Merged[]): Promise<void> {
  const { text: head } = await clone.git(['rev-parse', 'HEAD']);
  for (let left = commits; left.length > 0; left = left.slice(0, -1)) {
    const night = await clone.replay(head, left);
    keep(`${name}.log.md`, typeof night === 'string' ? night : readFileSync(night.log, 'utf8'));
    if (typeof night === 'string') {
      // Later work may rest on a commit with which it shares no file.
      console.log(
        `  ${left.at(-1)?.commit.slice(0, 7)}  left out, since the night refused: ${clip(oneLine(night.slice(-300)), 300)}`,
      );
      continue;
    }
    for (const [at, merged] of left.entries()) tell(merged, night.tasks[at] ?? { status: 'missing' });
    return;
  }
  for (const merged of commits) tell(merged, { status: 'not run' });
}

const tryClone = (source: string, name: string): Promise<void> =>
  onStage(async (stage) => {
    lendToolchains(stage);
    const clone = await Clone.of(stage, source);
    const began = Date.now();
    const baseline = await tryBaseline(clone, name);
    baselines.push(baseline);
    console.log(`${name}: ${baseline}, in ${Math.round((Date.now() - began) / 1000)} s`);
    const commits = await pickCommits(clone.git, wanted);
    if (baseline === 'unusable') for (const merged of commits) tell(merged, { status: 'not run' });
    else await replay(clone, name, commits);
  });

const [given] = positionals;
if (!given) console.log(`Skipped, since it needs a folder of git clones: ${USAGE}`);
else {
  for (const source of clonesIn(given, USAGE)) await tryClone(source, basename(source));
  const rest = baselines.filter((each) => each !== 'no settings');
  const tested = tasks.filter((task) => task.tested);
  share('\na usable baseline with no settings', baselines, (each) => each === 'no settings');
  share('the rest, after one block', rest, (each) => each === 'one block');
  share('commits that end done and verified', tasks, ({ verified }) => verified);
  share('those with source and tests that end proven', tested, ({ proven }) => proven);
  const provable = tested.filter(({ passesOnBase }) => !passesOnBase);
  share('the same, if a test fails on the base', provable, ({ proven }) => proven);
}
