import fc from 'fast-check';
import { clockIn } from '../../src/report/clock.js';
import { SEEDED } from './parse.js';

// Clocks change at these times in Berlin, in St John's and on Lord Howe Island.
const CHANGES = ['2027-03-28T01:00Z', '2027-11-07T04:30Z', '2027-10-02T15:30Z'].map(Date.parse);

test.each([undefined, 'UTC', 'Europe/Berlin', 'America/St_Johns', 'Australia/Lord_Howe', 'Asia/Kathmandu'])(
  'times in %s read as Intl gives them, also as the clocks change',
  (timeZone) => {
    const clock = clockIn(timeZone);
    const near = fc.tuple(fc.constantFrom(...CHANGES), fc.integer({ min: -3_600_000, max: 3_600_000 }));
    const agrees = ([change, off]) => {
      const at = new Date(change + off);
      const { date, time } = clock(at.toISOString());
      expect(`${date} ${time}`).toBe(at.toLocaleString('sv', { timeZone }));
    };
    fc.assert(fc.property(near, agrees), SEEDED);
  },
);
