// Times Nightshift's own cost for a task, with instant agents and checks. `--tasks 20,200` chooses the sizes.
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { wide } from './support/backlog.js';
import { onStage, row } from './support/stage.js';

const sizes = String(
  parseArgs({ options: { tasks: { type: 'string' } }, strict: false }).values.tasks ?? '20,200,1000',
);

for (const count of sizes.split(',').map(Number)) {
  await onStage(async (stage) => {
    const repo = stage.repository(wide(count));
    await stage.cli(repo, 'service', 'start');
    const { server, worker } = (await stage.service()).pids;
    let peak = 0;
    const sample = setInterval(async () => {
      // The server is a group of processes.
      const group = await execa('pgrep', ['-d,', '-g', String(server)]);
      const { stdout } = await execa('ps', ['-o', 'rss=', '-p', `${group.stdout},${worker}`], { reject: false });
      peak = Math.max(peak, stdout.split('\n').reduce((sum, kilobytes) => sum + Number(kilobytes), 0) / 1024);
    }, 2000);
    const { seconds } = await stage.night(repo).finally(() => clearInterval(sample));
    const more = `${seconds.toFixed(0)} s in all; worker and server peak at ${peak.toFixed(0)} MB`;
    row(`own cost per task, ${count} tasks`, seconds / count, undefined, more);
  });
}
