import { join } from 'node:path';
import { shellWord } from '../domain/shell-word.js';
import type { Profile } from '../home/profile.js';
import { type Hidden, hasNamespaces, keylessShell } from './keyless-shell.js';

export interface CodexShell {
  /** For the job's configuration folder. */
  files: Record<string, string>;
  /** For `shell_environment_policy.set`. */
  set: Record<string, string>;
}

const BASH_START = 'bash-start';
/** A bash that a script starts with options of its own is left alone, since they would be lost. */
const PLAIN_BASH = '$- == *c* && $SHELLOPTS == braceexpand:hashall:interactive-comments';

/** Codex has no setting for its shell. Bash and zsh each read a file before a command, which hands that to ours. */
export async function codexShell(profile: Profile, home: string, hidden: Hidden): Promise<CodexShell> {
  const blank = Object.fromEntries(hidden.variables.map((name) => [name, '']));
  if (!hasNamespaces(profile)) return { files: {}, set: blank };
  const bash = await keylessShell(profile, home, hidden, 'bash');
  const zsh = await keylessShell(profile, home, hidden, 'zsh');
  const start = (condition: string, shell: string, command: string): string =>
    `unset BASH_ENV ZDOTDIR\nif [[ ${condition} ]]; then exec ${shellWord(shell)} -c "${command}" "$0" "$@"; fi\n`;
  return {
    files: {
      [bash.name]: bash.script,
      [zsh.name]: zsh.script,
      [BASH_START]: start(PLAIN_BASH, bash.path, '$BASH_EXECUTION_STRING'),
      '.zshenv': start('-n $ZSH_EXECUTION_STRING', zsh.path, '$ZSH_EXECUTION_STRING'),
    },
    set: { ...blank, BASH_ENV: join(home, BASH_START), ZDOTDIR: home },
  };
}
