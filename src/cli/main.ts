#!/usr/bin/env node
import { Argument, Command, CommanderError } from 'commander';
import { failWith } from './fail.js';
import { nightFlags } from './flags.js';

const program = new Command('nightshift')
  .description('Coding agents work through your backlog overnight; you wake to verified, reviewed draft PRs.')
  .showHelpAfterError('See: nightshift --help, or nightshift COMMAND --help')
  .exitOverride();

// Each command is loaded only when it runs, which keeps the quick ones quick.
const command = (usage: string, description: string, example: string): Command =>
  program
    .command(usage)
    .description(description)
    .option('--repo <dir>', 'the repository', '.')
    .option('--json', 'print one JSON value on stdout, and all else on stderr')
    .addHelpText('after', `\nExample:\n  nightshift ${example}`);

nightFlags(command('start', 'Start a night and leave it running', 'start --until 07:00 --max-cost 20'))
  .option('--wait', 'follow the night until it ends; Ctrl-C only detaches')
  .option('--force', 'go on although setup fails or no check passes on the base')
  .action(async (options) => (await import('./start.js')).start(options));
command('doctor', 'Check that a night could run: preflight, setup and baseline', 'doctor --repo ~/code/app')
  .option('--base <branch>', 'check this branch in place of the default one')
  .action(async (options) => (await import('./doctor.js')).doctor(options));
nightFlags(command('plan', 'Show what a night would do, and do none of it', 'plan --only 2,5')).action(
  async (options) => (await import('./plan.js')).plan(options),
);
command('tasks [file...]', 'Show what the backlog readers find', 'tasks TODO.md').action(async (files, options) =>
  (await import('./tasks.js')).tasks(files, options),
);
command('status', 'Show the latest night', 'status --watch')
  .option('--watch', 'keep it current until the night ends')
  .action(async (options) => (await import('./status.js')).status(options));
command('logs <task>', "Show a task's transcript; name the task by its number or slug", 'logs 3 -f')
  .option('-f, --follow', 'go on until the task ends')
  .action(async (task, options) => (await import('./logs.js')).logs(task, options));
command('stop', 'Let running tasks finish, and start no more', 'stop --now')
  .option('--now', 'end running tasks too; their work is kept')
  .action(async (options) => (await import('./steer.js')).steer({ signal: 'stop', now: options.now }, options));
command('skip <task>', 'Drop one task; its work is kept on its branch', 'skip 3').action(async (task, options) =>
  (await import('./steer.js')).steer({ signal: 'skip', task }, options),
);
command('pause', 'Start no tasks until resume', 'pause').action(async (options) =>
  (await import('./steer.js')).steer({ signal: 'pause' }, options),
);
command('resume', 'Go on after a pause', 'resume').action(async (options) =>
  (await import('./steer.js')).steer({ signal: 'resume' }, options),
);
command('tick', 'Tick the tasks that have merged, in your task files', 'tick').action(async (options) =>
  (await import('./tick.js')).tick(options),
);
command('service', 'Manage the Temporal server and the worker', 'service status')
  .addArgument(new Argument('<action>').choices(['start', 'stop', 'status', 'install', 'uninstall']))
  .action(async (action, options) => (await import('./service.js')).service(action, options));
command('login', "Keep a long-lived Claude token for Claude's jobs", 'login').action(async (options) =>
  (await import('./login.js')).login(options),
);
command('demo', 'Run a real night on a sample repository, with scripted agents and at no cost', 'demo').action(
  async (options) => (await import('./demo.js')).demo(options),
);

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode;
  else failWith(error);
}
