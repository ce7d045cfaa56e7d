import { Argument } from 'commander';
import type { Define } from './define.js';

export function serviceCommands(command: Define): void {
  command('service', 'Manage the Temporal server and the worker', 'service status')
    .addArgument(new Argument('<action>').choices(['start', 'stop', 'status', 'install', 'uninstall']))
    .action(async (action, options) => (await import('../service.js')).service(action, options));
}
