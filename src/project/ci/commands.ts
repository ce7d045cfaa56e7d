import { posix } from 'node:path';
import { shellWord } from '../../domain/shell-word.js';
import { type Step, stepsIn } from '../../shell/steps.js';
import { commandsOf } from '../../shell/words.js';
import { hasExpression } from './expressions.js';
import { type CiCommand, type CiJob, type CiStep, NEEDS_SERVICES } from './job.js';
import { isChore } from './purpose.js';

const pattern = (...choices: string[]): RegExp => new RegExp(`^(${choices.join('|')})( |$)`);

const IDLE = pattern(
  'echo|printf|ls|cat|pwd|env|printenv|set|shopt|mkdir|cp|mv|rm|rimraf|ln|chmod|touch|tar|unzip|zip|sleep|true|:|exit|which|command',
  String.raw`source|\.|sed|tree|df|du|free|uname|nproc|id|date|ulimit|umask|export|unset|tee|head|tail|jq|jar|find|lcov|genhtml|popd|gh|sysctl|locale-gen`,
  'useradd|usermod|chown|su|systemctl|service|deactivate|ssh-\\w+',
  'git(?! diff)',
  String.raw`\S+ (version|-v?V+)$|.* (--?version|--help)$`,
  '(node|npm|pnpm|yarn|bun|deno|ruby|gem|bundle|php|perl|mvn|gradle|gcc|make) -v$',
  'docker([ -]compose)? (down|stop|ps|logs|cp|pull|login)',
  'nx-cloud|(npm|pnpm|yarn) info',
  String.raw`(cargo \S+ --version|go env|rustc -)\S*`,
  // These only pass on what another step found.
  'codecov|coveralls|goveralls|nyc report|coverage (xml|html|json|lcov|combine|report|erase)|go tool cover',
);
const INSTALLS = pattern(
  'apt|apt-get|add-apt-repository|brew|choco|apk|yum|dnf|curl|wget|corepack|enable|prepare|use|rustup|nvm|conda|mamba|gem|cpanm|sdkmanager|virtualenv|venv',
  String.raw`pip[\d.]*|pipx install|ensurepip|setup\.py (install|develop)|pre-commit install\S*|playwright install\S*|cypress install`,
  'tox .*--notest|hatch env',
  '(npm|pnpm|yarn|bun)( --?\\S+)* (ci|i|install|clean-install|add|remove|rm|uninstall|config|set|link|ls|list|cache|store|update|up|why|pkg|pm|rebuild|playwright install\\S*)',
  String.raw`yarn( --?\S+( \d+)?)*$`,
  'uv (sync|pip|venv|python|tool (install|update-shell)|add|cache|export)|(poetry|pdm|pipenv) (install|sync|config|env|self|show)',
  'go (install|get|mod download)|cargo (\\+\\S+ )?(install|binstall|fetch|update|generate-lockfile|clean|tree)',
  String.raw`bundle( (install|config|update|list)|$)|composer (install|update)|dotnet restore|(make|just) (install|setup|init|deps|bootstrap)\S*`,
);

export const IS_INSTALL = 'it changes what is installed';
const IS_BENCHMARK = 'it is a benchmark or a long search';
const BENCHMARKS = /^(bench(es|marks?)?|perf|fuzz)\b/;

/** The programs that are no check here, even behind a script. */
const UNFIT_PROGRAMS: [RegExp, string][] = [
  [/^((npm|pnpm|yarn|cargo|uv|poetry) publish|twine upload|gem push|git push)\b/, 'it publishes something'],
  [/^(docker|podman|kubectl|helm|cross)\b/, 'it needs containers'],
  [/^(govulncheck|lychee|snyk|safety|danger|cargo[ -]deny)\b/, 'it asks a service on the network'],
  [/^(npm|pnpm|yarn) (ci|i|install|add|update|up)( |$)/, IS_INSTALL],
  [/^nx affected\b/, 'it compares with another branch'],
];

/** What keeps a command from being a check here, by the words of its line. */
const OBSTACLES: [RegExp, string][] = [
  ...UNFIT_PROGRAMS,
  [
    /(^|[ :/_]|\w-)(publish|deploy|upload|release|pkg-pr-new|changeset|coveralls|codecov|sonar)\b/,
    'it publishes something',
  ],
  [/^git diff\b/, 'it looks for what other steps changed'],
  [/\b(audit|govulncheck|outdated|linkcheck)\b/, 'it asks a service on the network'],
  [/(^|[ :/_])(bench(marks?)?|perf|fuzz|stryker|mutants|miri|codspeed)\b/, IS_BENCHMARK],
  [/^cargo \+|^cargo .* (--target\b|-Z)/, 'it needs another toolchain'],
];

/** Actions and outside workflows that judge a change, as against those that set up, cache or report. */
const JUDGES =
  /lint|check(?!out)|(?<!la)test|codeql.*analyze|spell|typos|audit|deny|sonar|pre-commit|ruff|black|clippy|zizmor|prek|gitlab-ci/i;
const HELPS = /setup|install|upload|report|publish|allcheck|alls-green|versions|pre_ci/i;

/** CI's own settings, which change nothing that is checked, or would have everything built again. */
const UNWANTED_VARIABLE =
  /COLOR|VERSION|TOKEN|CACHE|BACKTRACE|^(CI|CARGO_\w+|RUSTFLAGS|GIT_\w+|UV_\w+|PIP_\w+|COVERAGE_FILE|GOPROXY|GO111MODULE|HUSKY|DEBIAN_FRONTEND)$/;
const RUNS_DOWNLOAD = /[<$]\((curl|wget) /;
const CI_VARIABLE = /\$\{?(?!(HOME|PWD|PATH)\b)[A-Za-z_{]/;
const WRITES_TO_CI = /\bGITHUB_(ENV|OUTPUT|PATH|STEP_SUMMARY|STATE)\b/;

const STARTS_SERVICE = /^docker([ -]compose .*\bup\b| run .*(-d|--detach)\b)/;
/** It cannot fail, or it only starts something. */
const NO_VERDICT = /\|\| *(true|:)$|& *\)$/;

/** A job's commands that install or check something, in their order. */
export function commandsOfJob({ steps, obstacle }: CiJob): CiCommand[] {
  const commands = steps.flatMap((step) => commandsOfStep({ ...step, obstacle: obstacle ?? step.obstacle }));
  const started = commands.findIndex(({ words }) => STARTS_SERVICE.test(words.join(' ')));
  return commands.map((command, at) => {
    const needsService = started >= 0 && at > started && !command.installs;
    return needsService ? { ...command, obstacle: command.obstacle ?? NEEDS_SERVICES } : command;
  });
}

/** Those commands of a script that may check something. */
export const checksIn = (run: string): CiCommand[] =>
  commandsOfJob({ steps: [{ run, folder: '.', env: {} }] }).filter(({ installs }) => !installs);

/** Why a script that comes to run these lines is no check here, if it is none. */
export const unfitProgramIn = (lines: string[]): string | undefined => firstReason(UNFIT_PROGRAMS, lines);

const firstReason = (reasons: [RegExp, string][], lines: string[]): string | undefined =>
  reasons.find(([words]) => lines.some((line) => words.test(line)))?.[1];

function commandsOfStep(step: CiStep): CiCommand[] {
  const { run, outside, obstacle, inputs } = step;
  const whole = { text: run, words: [], folder: '.', installs: false, obstacle, outside, inputs };
  if (outside) return !HELPS.test(run) && (JUDGES.test(run) || run.includes('/workflows/')) ? [whole] : [];
  // The shell cannot parse an expression that has no value.
  const parts = stepsIn(run.replace(/\$\{\{.*?\}\}/gs, '$CI_VALUE'));
  if (!parts) return [{ ...whole, text: firstLine(run), obstacle: obstacle ?? 'its script cannot be read' }];
  const commands: CiCommand[] = [];
  let folder = posix.normalize(step.folder.replace(/^(\$\{\{ *github\.workspace *\}\}|\$GITHUB_WORKSPACE)/, '.'));
  const env = { ...step.env };
  for (const part of parts) {
    const [program, ...args] = part.words;
    if (program === 'cd' || program === 'pushd')
      folder = args[0]?.startsWith('/') ? args[0] : posix.join(folder, args[0] ?? '/');
    else if (program === 'export') Object.assign(env, Object.fromEntries(args.map(assignment)));
    else commands.push(...commandOf(part, { ...step, env, folder: folder.replace(/(?<=.)\/$/, '') }));
  }
  return commands;
}

const assignment = (word: string): [string, string] => [word.split('=', 1)[0] ?? '', word.slice(word.indexOf('=') + 1)];

function commandOf(part: Step, { folder, env, obstacle }: CiStep): CiCommand[] {
  const inner = (part.words.length > 0 ? [part.words] : commandsOf(part.text)).map(plainWords);
  const doing = inner.filter((words) => !IDLE.test(words.join(' ')) && !/^(\[\[?|test)$/.test(words[0] ?? ''));
  const asserts = part.words[0] === 'test' && part.text.includes('$(');
  if (part.background || part.onlyAssigns || WRITES_TO_CI.test(part.text)) return [];
  if (doing.length === 0 && !asserts) return [];
  const [words = []] = doing;
  if (/^npm (install-(ci-)?test|c?it)$/.test(words.join(' ')))
    return [{ text: 'npm test', words: ['npm', 'test'], folder, installs: false, obstacle }];
  const given = Object.entries(part.words.length > 0 ? env : {}).filter(
    ([name, value]) =>
      /^[A-Za-z_]\w*$/.test(name) && !UNWANTED_VARIABLE.test(name) && value !== '' && !/[$`]/.test(value),
  );
  const text = [...given.map(([name, value]) => `${name}=${shellWord(value)}`), part.text].join(' ');
  const installs = RUNS_DOWNLOAD.test(part.text) || doing.some((each) => INSTALLS.test(each.join(' ')));
  if (!installs && (isChore(part.words) || NO_VERDICT.test(part.text))) return [];
  return [{ text, words, folder, installs, obstacle: obstacle ?? obstacleTo(text, doing, folder) }];
}

function obstacleTo(text: string, commands: string[][], folder: string): string | undefined {
  if (CI_VARIABLE.test(text) || /^(\/|\.\.)|\$/.test(folder) || hasExpression(text))
    return "it needs CI's own variables";
  if (/(^| )sudo /.test(text)) return 'it needs root';
  if (/\bGO(OS|ARCH)=/.test(text)) return 'it needs another toolchain';
  // An option's value may name any folder, as one to skip.
  const lines = commands.map((words) => words.map((word) => word.replace(/^(-[\w-]+)=.*/s, '$1')).join(' '));
  return firstReason(OBSTACLES, lines) ?? (BENCHMARKS.test(folder) ? IS_BENCHMARK : undefined);
}

/** A command's words as people name it: `pytest` for `python3 -m pytest` and for `.venv/bin/pytest`. */
export function plainWords([path = '', ...args]: string[]): string[] {
  const program = /(^|\/)\.?bin\/|(^|\/)(mvnw|gradlew)$/.test(path)
    ? posix.basename(path).replace(/(?<=^(mvn|gradle))w$/, '')
    : path;
  const isLauncher = /^(python|pypy)[\d.]*$/.test(program) || (program === 'coverage' && args[0] === 'run');
  const at = isLauncher ? args.findIndex((arg) => /^-[A-Z]*m$|^setup\.py$/.test(arg)) : -1;
  return at < 0 ? [program, ...args] : plainWords(args.slice(args[at] === 'setup.py' ? at : at + 1));
}

export const firstLine = (text: string): string => text.trim().replace(/\n.*/s, ' …');
