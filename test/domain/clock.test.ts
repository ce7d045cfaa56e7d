import { wasDueAt } from '../../src/domain/clock-changes.js';
import { clockFor, limitsOfTime, rulesFor } from '../../src/domain/rules.js';
import { choicesSchema, settingsSchema } from '../../src/domain/settings.js';

const at = (day, hours, minutes = 0) => new Date(2030, 0, day, hours, minutes).getTime();
const HOUR = 3_600_000;
const [settings, choices] = [settingsSchema.parse({}), choicesSchema.parse({ until: '07:00' })];
const rules = rulesFor(settings, choices, clockFor(settings, choices, at(1, 23)));

test.each([
  ['nothing holds in the middle of the night', at(2, 3), [HOUR], undefined],
  ['one slow task does not end it', at(2, 5), [HOUR, HOUR, 5 * HOUR], undefined],
  ['no task starts with less time left than the median', at(2, 6), [HOUR / 2, HOUR, HOUR], 'less time left'],
  ['the last minutes before --until are kept', at(2, 6, 56), [], '--until 07:00'],
  ['reviews are awaited for seven days', at(9, 7), [], 'limits.waiting'],
])('%s', (_, now, durations, text) => {
  const [first] = limitsOfTime(rules, durations, now);
  expect(first).toEqual(text && { text: expect.stringContaining(text), hard: text === 'limits.waiting' });
});

test.each([
  ['its time', '02:30', '2030-03-24T01:30:00Z', true],
  ['a second later', '02:30', '2030-03-24T01:30:01Z', false],
  ['another day', '02:30', '2030-03-25T01:30:00Z', false],
  ['the first minute after the clocks jump over it', '02:30', '2030-03-31T01:00:00Z', true],
  ['half an hour after that', '02:30', '2030-03-31T01:30:00Z', false],
  ['its first showing as the clocks go back', '02:30', '2030-10-27T00:30:00Z', true],
  ['its second showing', '02:30', '2030-10-27T01:30:00Z', true],
  ['its time next year', '02:30', '2031-03-23T01:30:00Z', false],
])('a schedule for Sundays is due or not at %s', (_, time, moment, isDue) => {
  const schedule = { at: time, days: ['SUNDAY'], timeZone: 'Europe/Berlin' };
  expect(wasDueAt(schedule, Date.parse(moment), Date.parse('2030-12-01'))).toBe(isDue);
});
