import { Argument } from 'commander';
import { nightFlags, timeOfDay, wholeNumber } from '../flags.js';
import { type Define, definer } from './define.js';

export function serviceCommands(command: Define): void {
  command('service', 'Manage the Temporal server and the worker', 'service status')
    .addArgument(new Argument('<action>').choices(['start', 'stop', 'status', 'install', 'uninstall']))
    .action(async (action, options) => (await import('../service.js')).service(action, options));
  command(
    'worker',
    'Take tasks of your nights on this machine too; stays in the foreground',
    'worker --repo ~/code/app',
  )
    .option('--parallel <count>', 'tasks at a time on this machine', wholeNumber)
    .action(async (options) => (await import('../worker.js')).worker(options));

  const schedules = () => import('../schedule.js');
  const parent = command('schedule', 'Start a night by itself at a set time', 'schedule add --at 23:00');
  const schedule = definer(parent);
  // The parent takes --repo and --json wherever they stand.
  const withParents = <T>(options: T) => ({ ...options, ...parent.opts<{ repo: string; json?: boolean }>() });
  nightFlags(schedule('add', 'Start a night at this time, with these flags', 'schedule add --at 23:00 --days mon-fri'))
    .requiredOption('--at <time>', 'the local time: 23:00', timeOfDay)
    .option('--days <days>', 'only on these days: mon-fri, or sat,sun')
    .action(async (options) => (await schedules()).add(withParents(options)));
  schedule('list', 'Show the schedules of all your repositories', 'schedule list').action(async (options) =>
    (await schedules()).list(withParents(options)),
  );
  schedule('remove [id]', "Remove a schedule; with no id, the repository's only one", 'schedule remove').action(
    async (id, options) => (await schedules()).remove(id, withParents(options)),
  );
  schedule('run <id>', "Start a schedule's night now, as the schedule would", 'schedule run app-1a2b3c4d-2300').action(
    async (id, options) => (await schedules()).run(id, withParents(options)),
  );
}
