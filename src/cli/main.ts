#!/usr/bin/env node
import { CommanderError } from 'commander';
import { Refusal } from '../domain/refusal.js';
import { whenReleased } from '../jobs/interrupt.js';
import { failWith } from './fail.js';
import { createProgram } from './program.js';

// A reader such as `head` may leave early, and a terminal may close.
process.stdout.on('error', () => whenReleased(() => process.exit()));
process.stderr.on('error', () => {});

try {
  if (process.platform === 'win32')
    throw new Refusal('On Windows, Nightshift runs inside WSL 2.', 'Run `wsl --install`, then install it there.');
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode;
  else failWith(error);
}
