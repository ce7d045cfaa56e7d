import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '../home/paths.js';
import { backlogCommands } from './commands/backlog.js';
import { definer } from './commands/define.js';
import { followUpCommands } from './commands/follow-ups.js';
import { morningCommands } from './commands/morning.js';
import { nightCommands } from './commands/night.js';
import { serviceCommands } from './commands/service.js';
import { setupCommands } from './commands/setup.js';

/** Each command's code is loaded only when it runs, which keeps the quick ones quick. */
export function createProgram(): Command {
  const program = new Command('nightshift')
    .description('Coding agents work through your backlog overnight; you wake to verified, reviewed draft PRs.')
    .version(JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version)
    .configureHelp({ subcommandTerm: (each) => `${each.name()} ${each.usage().replace('[options]', '').trim()}` })
    .showHelpAfterError('See: nightshift --help, or nightshift COMMAND --help')
    .exitOverride();
  const areas = {
    'The night:': nightCommands,
    'The backlog:': backlogCommands,
    'Follow-ups:': followUpCommands,
    'The morning:': morningCommands,
    'Setting up:': setupCommands,
    'The service:': serviceCommands,
  };
  for (const [heading, addCommands] of Object.entries(areas)) addCommands(definer(program.commandsGroup(heading)));
  return program.commandsGroup('Help:').helpCommand('help [command]', "Show a command's flags, and an example");
}
