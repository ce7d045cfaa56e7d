import { prepareNight } from '../support/night.js';

test('the clock itself starts a scheduled night', async () => {
  const night = await prepareNight({ todo: ['Only'] });
  night.env.TZ = 'UTC';
  await night.cli('service', 'start');
  const at = new Date(Date.now() + 70_000).toISOString().slice(11, 16);
  expect((await night.cli('schedule', 'add', '--at', at)).exitCode).toBe(0);
  await night.ended();
  expect(night.statuses).toEqual(['done']);
  expect(night.record.started.slice(11, 16)).toBe(at);
});
