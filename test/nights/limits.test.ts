import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runNight } from '../support/night.js';

const timeline = (night) => night.record.timeline.map(({ text }) => text).join('\n');

describe('an implementer at its limit', () => {
  test('is slept out, and no other task finds out by failing, even with a fallback that cannot run', async () => {
    const night = await runNight({
      todo: ['Meets the limit', 'Is between units'],
      settings: { agents: { fallback: { kind: 'command', run: ['no-such-fallback'] } }, limits: { retry: '1s' } },
      agent: async ({ step, number, nth, folder, write, until, sleep, unavailable }) => {
        if (step === 'implement' && number === 1 && nth === 1) {
          await until('reviewing');
          write('half.txt', 'half\n');
          write(`${folder}/reset`, new Date(Date.now() + 7000).toISOString());
          unavailable(new Date(Date.now() + 7000).toISOString());
        }
        if (number !== 2 || nth > 1) return undefined;
        if (step === 'implement') {
          write('first.txt', 'first\n');
          return { outcome: 'unit' };
        }
        write(`${folder}/reviewing`, '');
        await until('reset');
        return sleep(2000);
      },
    });
    const reset = Date.parse(readFileSync(join(night.folder, 'reset'), 'utf8'));
    const [resumed, next] = [1, 2].map((number) => night.calls(number).filter(({ step }) => step === 'implement')[1]);
    expect(night.statuses).toEqual(['done', 'done']);
    expect(Math.min(resumed.at, next.at)).toBeGreaterThanOrEqual(reset);
    expect(resumed.prompt).toContain('was cut off');
    expect(timeline(night)).not.toContain('stopped early');
    expect(night.originGit('show', `${night.task(1).branch}:half.txt`)).toBe('half');
  });
});

describe('budgets', () => {
  test('parallel runs share limits.cost, a killed run counts, and none starts once it is spent', async () => {
    const night = await runNight({
      todo: ['One', 'Two', 'Three', 'Four'],
      settings: { parallel: 3, limits: { cost: 1.2, silence: '8s' } },
      agent: async ({ step, number, folder, write, until, sleep }) => {
        if (step !== 'implement') return undefined;
        write('work.txt', `${number}\n`);
        write(`${folder}/began-${number}`, '');
        for (const other of [1, 2, 3]) await until(`began-${other}`);
        if (number === 1) return { outcome: 'complete', cost: 1.25 };
        console.log(JSON.stringify({ cost: 0.25 }));
        return sleep(600_000);
      },
    });
    const runs = night.calls().filter(({ task }) => task);
    expect(runs.map(({ step }) => step)).toEqual(['implement', 'implement', 'implement']);
    expect(runs.reduce((sum, { budget }) => sum + budget, 0)).toBeLessThan(1.201);
    expect(night.statuses).toEqual(['stopped', 'stopped', 'stopped', 'stopped']);
    expect(night.record.tasks.map(({ cost }) => cost)).toEqual([1.25, 0.25, 0.25, 0]);
    expect(night.git('show', `${night.task(1).branch}:work.txt`)).toBe('1');
    expect(night.log).toMatch(/Ended early.*limits\.cost/);
    expect(night.log).toContain('task 1: $1.25');
  });
});
