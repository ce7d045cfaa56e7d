import type { Command } from 'unbash';
import type { Scope } from './scope.js';
import type { Choices } from './values.js';

/** One way in which a simple command may run. */
export interface Call {
  /** Expanded, and with its assignments first. */
  words: string[];
  /** As the script has them, without quotes. */
  written: string[];
  /** Its positions count from the start of the text that holds it. */
  node: Command;
  cwd: string;
  /** The file that `<` feeds it. */
  inputFile?: string;
  /** The text that a pipe or a heredoc feeds it. */
  input?: Choices;
  scope: Scope;
}

/** What make or just does for some goals. */
export interface Recipes {
  /** Each runs in a shell of its own, in this order. */
  scripts: Choices[];
  env: Record<string, string>;
  /** Why there may be more. */
  unread?: string;
}
