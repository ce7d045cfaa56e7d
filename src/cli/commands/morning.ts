import type { Define } from './define.js';

export function morningCommands(command: Define): void {
  command('tick', 'Tick the tasks that have merged, in your task files', 'tick').action(async (options) =>
    (await import('../tick.js')).tick(options),
  );
}
