import { readFileSync } from 'node:fs';
import { prepareNight } from '../support/night.js';
import { fates, flags, PROJECT } from '../support/objective.js';

test('a noisy measure runs alone, and a gain within its noise is none', async () => {
  const night = await prepareNight({
    files: PROJECT,
    agent: async ({ step, title, write, fs, folder, sleep }) => {
      if (step === 'propose')
        return { levers: ['Little', 'Much'].map((title) => ({ title, predicted: 1, killTest: 'Time it' })) };
      if (step !== 'implement') return;
      if (title === 'Much') {
        // The other lever is ready to be measured meanwhile.
        fs.appendFileSync(`${folder}/trace`, '(');
        await sleep(4000);
        fs.appendFileSync(`${folder}/trace`, ')');
      }
      write('src/a', title === 'Little' ? '97' : '50');
      return { outcome: 'complete' };
    },
  });
  const trace = `${night.folder}/trace`;
  const measure = `printf m >> ${trace}; echo $(( $(cat src/a) + $(tr -cd m < ${trace} | wc -c) % 5 ))`;
  await night.run('--objective', 'Be quick', '--measure', measure, '--target', '< 60');
  expect(night.record.objective).toMatchObject({ noise: 4, alone: true, state: 'reached' });
  expect(fates(night.record)).toEqual([
    ['Little', 'dead', 99],
    ['Much', 'kept', 52],
  ]);
  expect(readFileSync(trace, 'utf8')).toContain('()');
});

test("a stop ends a round that waits for the planner's limit", async () => {
  const night = await prepareNight({
    files: PROJECT,
    agent: ({ step, nth, unavailable }) => {
      if (step !== 'propose') return;
      if (nth > 1) unavailable(new Date(Date.now() + 3_600_000));
      return { levers: [{ title: 'Nothing', predicted: 1, killTest: 'Weigh it' }] };
    },
  });
  await night.start(...flags('<= 200'));
  await night.until(() => night.steps().filter((step) => step === 'propose').length === 2);
  await night.cli('stop');
  await night.ended();
  expect(night.record).toMatchObject({ status: 'stopped', needsYou: [], objective: { round: 1, state: 'chasing' } });
});
