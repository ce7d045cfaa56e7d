import type { Project } from '../../domain/evidence.js';
import type { Check } from '../../domain/settings.js';

/** The files of the base commit. `text` is empty for a file that is absent. */
export interface Base {
  paths: string[];
  has(path: string): boolean;
  executable(path: string): boolean;
  text(path: string): string;
}

export type Ecosystem = (base: Base) => Partial<Project>;

/** Those of the candidates that are commands, as in `commands(found && 'make test')`. */
export const commands = (...candidates: (string | false | undefined)[]): string[] =>
  candidates.filter((each): each is string => Boolean(each));

export const checksOf = (...candidates: (string | false | undefined)[]): Check[] =>
  commands(...candidates).map((run) => ({ run }));

/** A manifest that cannot be read suggests nothing; a task may well be to repair it. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
