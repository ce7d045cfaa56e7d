import type { Define } from './define.js';

export function morningCommands(command: Define): void {
  command('report', "Open the latest night's page: what needs you, the PRs, a chart and the diffs", 'report').action(
    async (options) => (await import('../report.js')).report(options),
  );
  command('tick', 'Tick the tasks that have merged, in your task files', 'tick').action(async (options) =>
    (await import('../tick.js')).tick(options),
  );
}
