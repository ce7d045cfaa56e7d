import { nightFlags } from '../flags.js';
import type { Define } from './define.js';

export function backlogCommands(command: Define): void {
  command('tasks [file...]', 'Show what the backlog readers find', 'tasks TODO.md')
    .option('--left-out', 'show only what they leave out, and why')
    .action(async (files, options) => (await import('../tasks.js')).tasks(files, options));
  nightFlags(command('plan', 'Show what a night would do, and do none of it', 'plan --only 2,5')).action(
    async (options) => (await import('../plan.js')).plan(options),
  );
}
