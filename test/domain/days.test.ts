import { parseDays } from '../../src/domain/days.js';

test.each([
  ['mon-fri', 'MON TUE WED THU FRI'],
  ['Sat, Sunday', 'SAT SUN'],
  ['fri-mon,wed', 'MON WED FRI SAT SUN'],
])('--days %s', (given, days) => {
  expect(parseDays(given).map((day) => day.slice(0, 3))).toEqual(days.split(' '));
});

test.each(['', 'm', 'mon-', 'mon-wed-fri', '1-5', 'weekdays'])('--days %j is refused', (given) => {
  expect(() => parseDays(given)).toThrow(/not a list of days/);
});
