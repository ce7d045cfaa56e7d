import type { CiCommand } from './job.js';

// What a command of CI's is for, as far as its words tell.

const CHECK_WORD =
  /test|spec\b|lint|check|type|tsc|mypy|pyright|fmt|format|clippy|e2e|audit|verif|valid|spell|typos|prettier|unit\b|style\b|analy[sz]e/i;
const CHECKER =
  /\b(vet|ruff|flake8|black|isort|bandit|doc8|biome|knip|attw|size-limit|jest|mocha|ava|tap|prove|bats|rubocop|standardrb|pre-commit|prek|tox|nox|zizmor|vale|diff|phpstan|psalm|phpcs)\b/;
const BUILD_TOOL =
  /^(cargo|mvn|gradle|sbt|cmake|meson|ninja|bazel|dotnet|swift|mix|zig|dart|flutter|composer|cabal|stack|dune)$/;
const BUILDS = /(^|[ :/-])(build|compile)\b/;
/** These run what the project itself has defined. */
const RUNS_OWN = /^(npm|pnpm|yarn|bun|deno|node|tsx|make|just|task|rake|turbo|nx|python[\d.]*|ruby|go|(ba)?sh|.*\.sh)$/;
const RUNS_DEPENDENCY = /\b(pnpm exec |npx |bunx |node_modules\/\.bin\/|vendor\/bin\/)/;
const CHORE =
  /^(clean|install|setup|bootstrap|update|download|create|pack|package|completions|(pre)?start|serve)([-_:.]|$)/;

export const looksLikeCheck = (line: string): boolean => CHECK_WORD.test(line) || CHECKER.test(line);

/** The name of the script or target that a command runs, as in `npm run NAME`, `make NAME` and `scripts/NAME.sh`. */
export function scriptName([program = '', ...args]: string[]): string {
  const named = program.includes('/') ? program : args.find((arg) => !/^(-|run$)/.test(arg));
  // These have a `test` of their own.
  if (/^(go|deno|bun)$/.test(program) && args[0] === 'test') return '';
  const isScript = program.includes('/') || RUNS_OWN.test(program);
  return (isScript && named?.replace(/^.*\/|\.sh$/g, '')) || '';
}

/** Whether it only tidies, installs or packs. */
export function isChore(words: string[]): boolean {
  const targets = words[0] === 'make' ? words.slice(1).filter((word) => /^[a-z][^=]*$/.test(word)) : [];
  const names = [scriptName(words), ...targets];
  return names.every((name) => CHORE.test(name)) && !looksLikeCheck(words.join(' '));
}

/** A check, a build or a script of the project's may judge a change. Any other program might do anything. */
export function mayJudge({ text, words }: CiCommand, isExecutable: (path: string) => boolean): boolean {
  const line = words.join(' ');
  const isOwn = RUNS_OWN.test(words[0] ?? '') || RUNS_DEPENDENCY.test(text) || text.split(' ').some(isExecutable);
  return isOwn || looksLikeCheck(line) || BUILDS.test(line) || BUILD_TOOL.test(words[0] ?? '');
}
