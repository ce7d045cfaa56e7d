import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { execa } from 'execa';
import prettyMs from 'pretty-ms';
import { endOfNight, firstShowing, wasDueAt } from '../domain/clock-changes.js';
import { Refusal } from '../domain/refusal.js';
import { excludeRecords } from '../git/locate.js';
import { bounded } from '../home/current-step.js';
import { writeNotStarted } from '../home/not-started.js';
import { openProfile } from '../home/open.js';
import { packageFile } from '../home/paths.js';
import { makeProfile } from '../home/profile.js';
import { readSchedule, type SavedSchedule } from '../home/schedules.js';
import { withLiveNode } from '../home/tools.js';
import { latestRecord } from '../record/store.js';
import { localMinute } from '../report/clock.js';
import { refusalNotice } from '../report/notify/notice.js';
import { notify } from '../report/notify/send.js';
import { createRedactor } from '../secrets/redact.js';

const START_MS = 1_800_000;
/** A start that was missed by less than this still happens. */
const CATCH_UP_MS = 4 * 3_600_000;

/** Starts a schedule's night, or tells the user why not. Says which it did. */
export async function startScheduled(home: string, id: string, dueAt: number, onlyWhenDue: boolean): Promise<string> {
  const schedule = await readSchedule(home, id);
  if (onlyWhenDue && !wasDueAt(schedule, dueAt)) return 'It is not due. To start a night now, run: nightshift start';
  // An earlier attempt may have started it and died with its worker. Or the user was first, or the clocks went back.
  const started = async (): Promise<boolean> => {
    const record = await latestRecord(schedule.profile).catch(unlessRefused);
    return record !== undefined && Date.parse(record.started) >= firstShowing(dueAt, schedule.timeZone);
  };
  if (await started()) return 'Started.';
  const why = tooLate(schedule, dueAt) ?? (await bounded(start(schedule), START_MS));
  if (why === undefined || (await started())) return 'Started.';
  return tell(schedule, dueAt, why);
}

/** The start itself is then refused for the same cause, which the user is told. */
function unlessRefused(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}

function tooLate(schedule: SavedSchedule, dueAt: number): string | undefined {
  const { until } = schedule.profile.choices;
  // Past its --until, a night would run until that time tomorrow.
  const latest = Math.min(dueAt + CATCH_UP_MS, until ? endOfNight(schedule, dueAt, until) : Infinity);
  if (Date.now() < latest) return undefined;
  if (latest <= dueAt) return `The clocks went forward over its whole time, up to --until ${until}.`;
  return `The machine or the service was away until ${prettyMs(Date.now() - dueAt, { unitCount: 2 })} after that, which is too late.\nRun: nightshift start`;
}

/** In a process of its own, which has the shell's time zone and proxy as a typed start does. Gives any refusal. */
async function start({ id, profile: { env, home } }: SavedSchedule): Promise<string | undefined> {
  const cli = [packageFile('dist', 'nightshift.js'), 'schedule', 'run', id];
  const { failed, stderr, shortMessage } = await execa(process.execPath, cli, {
    env: { ...withLiveNode(env), NIGHTSHIFT_HOME: home },
    extendEnv: false,
    stdin: 'ignore',
    timeout: START_MS,
    reject: false,
  });
  return failed ? stderr.replace(/^(refuse|failed)? +/gm, '') || shortMessage || 'It failed.' : undefined;
}

async function tell(schedule: SavedSchedule, dueAt: number, why: string): Promise<string> {
  const { repo, gitDir, env } = schedule.profile;
  // The settings may be what was refused, so the channels of the day it was added stand in.
  const current = await openProfile({ repo, env }).catch(() => makeProfile(schedule.profile));
  const profile = { ...current, home: schedule.profile.home, nightId: `not-started-${dueAt}` };
  const redactor = createRedactor(profile);
  const due = localMinute(dueAt, schedule.timeZone);
  const failures = await notify(profile, refusalNotice(basename(repo), { text: why }), redactor);
  const text = redactor.text([`The night scheduled for ${due} did not start.`, why, ...failures].join('\n'));
  if (existsSync(gitDir)) await Promise.all([excludeRecords(gitDir), writeNotStarted(repo, text)]);
  return text.slice(0, 4000);
}
