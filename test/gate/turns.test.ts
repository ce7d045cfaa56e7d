import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { keepResult, recallResult } from '../../src/gate/results.js';
import { takeTurn } from '../../src/gate/turns.js';
import { verify } from '../../src/gate/verify.js';
import { tempDir } from '../support/repo.js';
import { openGate } from './support.js';

const CORES = availableParallelism();

test('every run gets its turn, and those under way never want more than twice the cores', async () => {
  const run = fc.record({
    company: fc.constantFrom('any', 'any', 'exclusive', 'alone'),
    cores: fc.integer({ min: 0, max: 3 * CORES }),
    ticks: fc.nat(5),
  });
  const holds = fc.asyncProperty(fc.array(run, { maxLength: 20 }), async (runs) => {
    const running = new Set();
    const act = async (own) => {
      running.add(own);
      const all = [...running];
      expect(all.reduce((sum, { cores }) => sum + Math.min(cores, CORES), 0)).toBeLessThanOrEqual(2 * CORES);
      expect(all.filter(({ company }) => company === 'exclusive').length).toBeLessThanOrEqual(1);
      expect(all.length === 1 || all.every(({ company }) => company !== 'alone')).toBe(true);
      for (let count = 0; count < own.ticks; count++) await tick();
      running.delete(own);
    };
    await Promise.all(
      runs.map((own) =>
        takeTurn(
          'group',
          own.company,
          () => act(own),
          () => {},
          own.cores,
        ),
      ),
    );
  });
  await fc.assert(holds, { seed: 7 });
});

test('checks that kept every core busy on the base run two at a time', async () => {
  const log = join(tempDir(), 'log');
  const check = `printf '(' >> ${log}; sleep 1; printf ')' >> ${log}`;
  const gate = await openGate({ a: '' }, { checks: check, sandbox: false });
  const tree = gate.git('rev-parse', `${gate.base}^{tree}`);
  const measured = await recallResult(gate.profile, tree, check);
  await keepResult(gate.profile, tree, { ...measured, ms: 5000, cpuMs: 5000 * CORES });
  const requests = ['1', '2', '3', '4'].map((a) => gate.propose({ a }));
  const results = await Promise.all(requests.map((request) => verify(gate.profile, request)));
  expect(results.map(({ green }) => green)).toEqual([true, true, true, true]);
  let running = 0;
  const counts = [...readFileSync(log, 'utf8')].map((mark) => (running += mark === '(' ? 1 : -1));
  expect(Math.max(...counts)).toBeLessThanOrEqual(2);
});

(process.platform === 'linux' ? test : test.skip)(
  'the processor time of a check holds that of its programs that have ended',
  async () => {
    const check = `node -e 'while (process.cpuUsage().user < 500_000) for (let n = 0; n < 1e6; n++);'; sleep 2`;
    const gate = await openGate({ a: '' }, { checks: check });
    const { cpuMs } = await recallResult(gate.profile, gate.git('rev-parse', `${gate.base}^{tree}`), check);
    expect(cpuMs).toBeGreaterThanOrEqual(450);
    expect(cpuMs).toBeLessThan(1500);
  },
);
