import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareNight } from '../support/night.js';
import { noted } from '../support/steering.js';

describe('an implementer at its limit', () => {
  test('is slept out, and no other task finds out by failing, even with a fallback that cannot run', async () => {
    const night = await prepareNight({
      todo: ['Meets the limit', 'Is between units'],
      settings: { agents: { fallback: { kind: 'command', run: ['no-such-fallback'] } }, limits: { retry: '1s' } },
      agent: async ({ step, number, nth, folder, write, until, unavailable }) => {
        if (step === 'implement' && number === 1 && nth === 1) {
          await until('reviewing');
          write('half.txt', 'half\n');
          const reset = new Date(Date.now() + 5000).toISOString();
          write(`${folder}/reset`, reset);
          unavailable(reset);
        }
        if (number !== 2 || nth > 1) return undefined;
        if (step === 'implement') {
          write('first.txt', 'first\n');
          return { outcome: 'unit' };
        }
        write(`${folder}/reviewing`, '');
        return until('known');
      },
    });
    await night.start();
    await noted(night, 'Waiting for the implementer');
    night.raise('known');
    await night.ended();

    const reset = Date.parse(readFileSync(join(night.folder, 'reset'), 'utf8'));
    const [resumed, next] = [1, 2].map((number) => night.calls(number).filter(({ step }) => step === 'implement')[1]);
    expect(night.statuses).toEqual(['done', 'done']);
    expect(Math.min(resumed.at, next.at)).toBeGreaterThanOrEqual(reset);
    expect(resumed.prompt).toContain('was cut off');
    expect(night.log).not.toContain('stopped early');
    expect(night.originGit('show', `${night.task(1).branch}:half.txt`)).toBe('half');
  });
});

describe('budgets', () => {
  test('parallel runs share limits.cost, a killed run counts, and none starts once it is spent', async () => {
    const night = await prepareNight({
      todo: ['One', 'Two', 'Three', 'Four'],
      settings: { parallel: 3, limits: { cost: 1.2 } },
      agent: async ({ step, number, folder, write, until }) => {
        if (step !== 'implement') return undefined;
        write('work.txt', `${number}\n`);
        write(`${folder}/began-${number}`, '');
        for (const other of [1, 2, 3]) await until(`began-${other}`);
        if (number === 1) return { outcome: 'complete', cost: 1.25 };
        console.log(JSON.stringify({ cost: 0.25 }));
        await until('spent');
        return process.kill(process.pid, 'SIGKILL');
      },
    });
    await night.start();
    await night.until(({ cost }) => cost > 0);
    night.raise('spent');
    await night.ended();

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
