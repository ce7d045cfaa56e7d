// A small process that starts git for a worker. Forking costs in proportion to the parent's memory, and stalls it.
import { type Order, runProgram } from './program.js';

process.on('message', async ({ id, order }: { id: number; order: Order }) => {
  process.send?.({ id, result: await runProgram(order) });
});
process.on('disconnect', () => process.exit());
