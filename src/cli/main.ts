#!/usr/bin/env node
import { CommanderError } from 'commander';
import { failWith } from './fail.js';
import { createProgram } from './program.js';

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode;
  else failWith(error);
}
