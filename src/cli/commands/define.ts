import type { Command } from 'commander';

/** Adds a command with the flags that all of them take, and an example for its help. */
export type Define = (usage: string, description: string, example: string) => Command;

export const definer =
  (program: Command): Define =>
  (usage, description, example) =>
    program
      .command(usage)
      .description(description)
      .option('--repo <dir>', 'the repository', '.')
      .option('--json', 'print one JSON value on stdout, and all else on stderr')
      .addHelpText('after', `\nExample:\n  nightshift ${example}`);
