import { nightFlags } from '../flags.js';
import type { Define } from './define.js';

export function nightCommands(command: Define): void {
  nightFlags(command('start', 'Start a night and leave it running', 'start --until 07:00 --max-cost 20'))
    .option('--wait', 'follow the night until it ends; Ctrl-C only detaches')
    .option('--force', 'go on although setup fails or no check passes on the base')
    .action(async (options) => (await import('../start.js')).start(options));
  command('status', 'Show the latest night', 'status --watch')
    .option('--watch', 'keep it current until the night ends')
    .action(async (options) => (await import('../status.js')).status(options));
  command('logs <task>', "Show a task's transcript; name the task by its number or slug", 'logs 3 -f')
    .option('-f, --follow', 'go on until the task ends')
    .action(async (task, options) => (await import('../logs.js')).logs(task, options));
  command('stop', 'Let running tasks finish, and start no more', 'stop --now')
    .option('--now', 'end running tasks too; their work is kept')
    .action(async (options) => (await import('../steer.js')).steer({ signal: 'stop', now: options.now }, options));
  command('skip <task>', 'Drop one task; its work is kept on its branch', 'skip 3').action(async (task, options) =>
    (await import('../steer.js')).steer({ signal: 'skip', task }, options),
  );
  command('pause', 'Start no tasks until resume', 'pause').action(async (options) =>
    (await import('../steer.js')).steer({ signal: 'pause' }, options),
  );
  command('resume', 'Go on after a pause', 'resume').action(async (options) =>
    (await import('../steer.js')).steer({ signal: 'resume' }, options),
  );
}
