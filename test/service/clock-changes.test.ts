import { DateTime } from 'luxon';
import { endOfNight, firstShowing } from '../../src/domain/clock-changes.js';
import { connectClient } from '../../src/service/connect.js';
import { readState } from '../../src/service/files.js';
import { nightshift, serviceEnv } from '../support/night.js';
import { makeRepo } from '../support/repo.js';

const env = serviceEnv();
const { repo } = makeRepo(undefined, { env });
const YEAR = new Date().getFullYear() + 1;

/** The local times at which the server would start a night next year, with a repeated time counted as we count it. */
async function startsOf(zone, ...flags) {
  const added = await nightshift(['schedule', 'add', '--json', ...flags], { cwd: repo, env: { ...env, TZ: zone } });
  const { service } = await readState(env);
  const client = await connectClient(service, env);
  const [startTime, endTime] = [YEAR, YEAR + 1].map((year) => ({
    seconds: DateTime.fromObject({ year }, { zone }).toSeconds() - 1,
  }));
  const scheduleId = `${service.queue}-${JSON.parse(added.stdout).id}`;
  const answer = await client.workflowService
    .listScheduleMatchingTimes({ namespace: service.namespace, scheduleId, startTime, endTime })
    .finally(() => client.connection.close());
  const times = answer.startTime.map(({ seconds }) => firstShowing(Number(seconds) * 1000, zone));
  return [...new Set(times)].map((time) => DateTime.fromMillis(time, { zone }));
}

test.each([
  ['Europe/Berlin', '02:30', '03:00'],
  ['America/New_York', '02:00', '03:00'],
  ['America/New_York', '01:30', undefined],
  ['America/Santiago', '00:15', '01:00'],
  ['Australia/Lord_Howe', '02:10', '02:30'],
])('in %s a schedule at %s starts one night on each day of the year', async (zone, at, afterJump) => {
  const starts = await startsOf(zone, '--at', at);
  const days = Array.from({ length: DateTime.utc(YEAR).daysInYear }, (_, index) => index + 1);
  expect(starts.map(({ ordinal }) => ordinal)).toEqual(days);
  const others = starts.map((start) => start.toFormat('HH:mm')).filter((time) => time !== at);
  expect(others).toEqual(afterJump ? [afterJump] : []);
});

test('the day that the clocks change on is left out when the schedule leaves out that day of the week', async () => {
  const starts = await startsOf('Europe/Berlin', '--at', '02:45', '--days', 'mon-fri');
  expect(new Set(starts.map((start) => `${start.weekday < 6} ${start.toFormat('HH:mm')}`))).toEqual(
    new Set(['true 02:45']),
  );
});

test('a night that is due before the clocks go forward ends by their face', () => {
  const schedule = { at: '23:00', days: [], timeZone: 'Europe/Berlin' };
  expect(endOfNight(schedule, Date.parse('2027-03-27T22:00Z'), '7:00')).toBe(Date.parse('2027-03-28T05:00Z'));
});
