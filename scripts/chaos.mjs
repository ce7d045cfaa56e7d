// Runs the chaos test at any length: npm run chaos -- --kills 200 --seed 7
import { parseArgs } from 'node:util';
import { fail } from './project.mjs';

const USAGE = 'Run: npm run chaos -- --kills 200 --seed 7';

const { kills, seed } = readFlags();
for (const [name, value] of Object.entries({ kills, seed })) {
  if (!/^[1-9]\d{0,8}$/.test(value)) fail(`--${name} is ${value}, not a whole number from 1.`, USAGE);
}
Object.assign(process.env, { CHAOS_KILLS: kills, CHAOS_SEED: seed });
process.argv.splice(2, Infinity, 'test/nights/chaos.test.ts', '--runInBand');
await import('./test.mjs');

function readFlags() {
  const options = { kills: { type: 'string', default: '200' }, seed: { type: 'string', default: '1' } };
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return fail(error.message, USAGE);
  }
}
