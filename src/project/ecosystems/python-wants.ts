import { posix } from 'node:path';
import type { Folder } from './ecosystem.js';
import type { Tox } from './tox.js';

/** What the tests need beyond the project's own dependencies. */
export interface Wants {
  /** Requirements files. */
  files: string[];
  packages: string[];
  extras: string[];
  groups: string[];
  allExtras: boolean;
}

const RUNS_TESTS = /test|\b(tox|nox)\b/;
/** Installers, publishers and the like, which no check runs. */
const NOT_FOR_CHECKS =
  /^(pip|uv|poetry|pdm|hatch|build|twine|wheel|virtualenv|codecov|coveralls|tox-\S+|pre-commit)(?![\w-])/;
/** A package's name, perhaps with extras and versions, and no path or address. */
const REQUIREMENT = /^[A-Za-z][\w.-]*(\[[\w,-]+\])?\s*([<>=!~;][^/$@]*)?$/;
const LINTER = /^(ruff|mypy|flake8|black|isort|pylint|codespell)(?![\w-])/;
const TAKES_VALUE =
  /^(-[cifp]|--(constraint|index-url|extra-index-url|find-links|python|upgrade-strategy|resolution|no-binary|only-binary))$/;

/** As tox's environments and CI's first job with tests install it, with the linters of CI's other jobs. */
export function wantsOf({ ci, has }: Folder, tox: Tox): Wants {
  const wants: Wants = { files: [], packages: [], extras: [], groups: [], allExtras: false };
  const { deps = [], extras = [], groups = [] } = tox.get('') ?? {};
  wants.extras.push(...extras);
  wants.groups.push(...groups);
  for (const line of deps)
    addArguments(wants, line.startsWith('-') ? line.replace(/^-r\s*/, '-r ').split(/\s+/) : [line]);

  const job = ci.find((commands) => commands.some(({ installs, text }) => !installs && RUNS_TESTS.test(text)));
  for (const commands of ci)
    for (const { words, text, installs } of commands) {
      const pip = /^(uv )?pip[\d.]* install /.test(words.join(' ')) ? words.slice(words.indexOf('install') + 1) : [];
      if (commands !== job) wants.packages.push(...pip.filter((word) => LINTER.test(word)));
      else if (pip.length > 0) addArguments(wants, pip);
      else if (/\b(uv|poetry) /.test(text)) addOptions(wants, installs ? words : text.split(' '));
    }
  return { ...wants, files: wants.files.map((path) => posix.normalize(path)).filter(has) };
}

function addArguments(wants: Wants, args: string[]): void {
  addOptions(wants, args);
  for (const [at, arg] of args.entries()) {
    const before = args[at - 1] ?? '';
    const isValue = TAKES_VALUE.test(before) || OPTION.test(before);
    const extras = /^(?:-e ?)?\.\/?\[(.*)\]$/.exec(arg)?.[1];
    if (/^(-\w*r|--requirement)$/.test(before)) wants.files.push(arg);
    else if (extras) wants.extras.push(...extras.split(/\s*,\s*/));
    else if (REQUIREMENT.test(arg) && !isValue && !NOT_FOR_CHECKS.test(arg)) wants.packages.push(arg);
  }
}

const OPTION = /^(--(extras?|group|with)|-E)$/;

function addOptions(wants: Wants, args: string[]): void {
  const words = args.flatMap((arg) => (arg.startsWith('--') ? arg.split('=') : arg));
  wants.allExtras ||= words.includes('--all-extras');
  for (const [at, word] of words.entries()) {
    const option = words[at - 1] ?? '';
    if (OPTION.test(option)) (/group|with/.test(option) ? wants.groups : wants.extras).push(...word.split(/[ ,]+/));
  }
}
