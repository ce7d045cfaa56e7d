#!/usr/bin/env node
import { CommanderError } from 'commander';
import { Refusal } from '../domain/refusal.js';
import { failWith } from './fail.js';
import { createProgram } from './program.js';

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

try {
  if (process.platform === 'win32')
    throw new Refusal('On Windows, Nightshift runs inside WSL 2.', 'Run `wsl --install`, then install it there.');
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode;
  else failWith(error);
}
