import { existsSync } from 'node:fs';
import { addSchedule, type ListedSchedule, listSchedules, removeSchedule, runSchedule } from '../client/schedule.js';
import { describeDays, parseDays } from '../domain/days.js';
import { localMinute } from '../report/clock.js';
import { plain } from '../report/text.js';
import { unitFor } from '../service/unit.js';
import { type NightOptions, requestOf } from './flags.js';
import { type Options, print, say } from './output.js';

const { env } = process;

export async function add(options: NightOptions & { at: string; days?: string }): Promise<void> {
  const days = options.days === undefined ? undefined : parseDays(options.days);
  const added = await addSchedule(requestOf(options), { at: options.at, days }, say);
  print(options, added, `${added.replaced ? 'Replaced' : 'Added'} ${describe(added)}`);
  if (!existsSync(unitFor(env).file)) say('So that it also starts after a reboot, run: nightshift service install');
}

export async function list(options: Options): Promise<void> {
  const schedules = await listSchedules(env, say);
  const none = 'There are no schedules. Add one with: nightshift schedule add --at 23:00';
  print(options, schedules, schedules.map(describe).join('\n') || none);
}

export async function remove(given: string | undefined, options: Options): Promise<void> {
  const id = await removeSchedule({ repo: options.repo, env }, given, say);
  print(options, { removed: id }, `Removed ${id}.`);
}

export async function run(id: string, options: Options): Promise<void> {
  const record = await runSchedule(env, id);
  print(options, record, `The night has started. Its log: ${record.log}`);
}

function describe({ id, repo, at, days, timeZone, next, problem }: ListedSchedule): string {
  const lines = [
    days && `${repo} at ${at} (${timeZone}), ${describeDays(days)}`,
    next && `Next: ${localMinute(new Date(next).getTime(), timeZone)}`,
    problem,
  ];
  return [id, ...lines.flatMap((line) => (line ? `  ${plain(line)}` : []))].join('\n');
}
