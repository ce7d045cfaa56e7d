import { renderLog } from '../src/report/log.js';
import { renderPull } from '../src/report/pull.js';
import { renderStatus } from '../src/report/terminal.js';
import { largeRecord } from '../test/support/record.js';

for (const size of [20, 1000, 10_000]) {
  const record = largeRecord(size);
  row(`log, ${size} tasks`, () => renderLog(record));
  row(`status, ${size} tasks`, () => renderStatus(record, { now: new Date(), width: 100 }));
  row(`one PR, ${size} tasks`, () => renderPull(record, size).body);
}

/** The median of three runs. */
function row(name: string, render: () => string): void {
  const times = [0, 1, 2].map(() => {
    const start = performance.now();
    render();
    return performance.now() - start;
  });
  console.log(
    `${name.padEnd(24)}${times
      .sort((a, b) => a - b)[1]
      ?.toFixed(1)
      .padStart(9)} ms`,
  );
}
