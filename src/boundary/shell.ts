// `$(dirname "$0")` and its kin name some folder, as a variable does.
const FOLDER = /\$\((?:dirname|pwd|git rev-parse)[^()\n]{0,100}\)|`(?:dirname|pwd)[^`\n]{0,100}`|\$\{[^{}\n]{0,100}\}/g;
const TOKEN = /(?<=^|\s)#.*|[\n;&|()`]|\d?[<>]+&?[ \t]*[^\s;&|()]*|(?:"[^"]*"|'[^']*'|[^\s;&|()`<>"'])+/g;

/** The words of each simple command in a shell script, near enough to tell what it runs. Nothing is evaluated. */
export function commandsOf(script: string): string[][] {
  const commands: string[][] = [[]];
  const inner: string[][] = [];
  for (const [token] of script.replaceAll('\\\n', ' ').replace(FOLDER, nameOf).matchAll(TOKEN)) {
    if (/^[\n;&|()`]/.test(token)) commands.push([]);
    else if (!/^(#|\d?[<>])/.test(token)) {
      commands.at(-1)?.push(token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
      for (const [, command = ''] of token.matchAll(/\$\(([^()]*)\)/g)) inner.push(...commandsOf(command));
    }
  }
  return [...commands, ...inner].filter((words) => words.length > 0);
}

const nameOf = (expansion: string): string => `$${/^\$\{(\w+)\}$/.exec(expansion)?.[1] ?? 'FOLDER'}`;

const WRAPPER =
  /^(if|then|elif|else|while|until|do|!|\{|exec|command|env|time|timeout|nice|sudo|xargs|xvfb-run|npx|bunx|uvx|cross-env|dotenv|nyc|c8)$/;
const TWO_WORD_WRAPPER = /^((uv|poetry|pipenv|pdm|hatch|pixi) run|(bundle|npm|pnpm|yarn|mise) exec)$/;

/** Drops what only leads up to the program: variables, keywords, and wrappers with their options. */
export function unwrap(words: string[]): string[] {
  let at = 0;
  for (let word = words[0]; word !== undefined; word = words[at]) {
    if (TWO_WORD_WRAPPER.test(`${word} ${words[at + 1]}`)) at += 2;
    else if (WRAPPER.test(word) || /^(\w+=|-|\d+[smh]?$|\.env)/.test(word)) at += 1;
    else break;
  }
  return words.slice(at);
}

export const isShellScript = (path: string, text: string): boolean =>
  /\.(ba|z)?sh$/.test(path) || /^#!.*sh\b/.test(text);

/** Every word of a command, with paths as git spells them. */
export const pathsNamedBy = (command: string): string[] =>
  command.split(/[\s'";&|]+/).map((word) => word.replace(/^\.\//, ''));
