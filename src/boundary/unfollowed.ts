import { posix } from 'node:path';
import type { Call } from '../shell/call.js';
import { inRepository, resolve } from '../shell/locate.js';
import { hasScriptName, isRunner, type Use, usesOf } from '../shell/uses.js';
import { OUTSIDE } from '../shell/values.js';
import type { Base } from './base.js';
import { isBelow, namedIn } from './named.js';
import { isFixture } from './places.js';
import { isTestFile } from './test-files.js';
import { isInToolingFolder } from './tooling.js';

const SHELL_NAME = /\.(ba|z|k)?sh$/;

export const hasShellName = (path: string): boolean => SHELL_NAME.test(path);

/** Whether the base has a file that could be run as a script. */
export const isScript = ({ files }: Base, path: string): boolean =>
  files.has(path) && (hasScriptName(path) || files.get(path)?.mode === '100755');

// These never run what they are given.
const ONLY_READS =
  /^(bashate|\[+|test|echo|printf|cat|head|tail|wc|[ef]?grep|rg|sed|awk|diff|cmp|ls|find|stat|du|cp|mv|ln|rm|chmod|touch|mkdir|install|tar|zip|gzip|git|sha\d+sum|md5sum|dirname|basename|realpath|readlink|which|type|command|hash|prettier|export|local|set|read|apt(-get)?|brew|pip[\d.]*|(ba|z|da|k)?sh|source|\.)$/;

// Linters, formatters, compilers and bundlers, which are given scripts as text.
const ANALYSES =
  /(lint|fmt|format|spell)$|^(shellcheck|checkbashisms|ruff|mypy|(based)?pyright|ty|flake8|pyflakes|py(code|doc)style|black|isort|yapf|bandit|vulture|py_compile|compileall|biome|standard|xo|rubocop|php(cs|stan)|tsc|swc|babel|esbuild|rollup|terser|uglifyjs|cloc|tokei)$/;

/** What a program that is not known here may run of its arguments, as `flock`, `retry` or `$PYTHON` would. */
export function possibleUses(base: Base, { name, args, cwd, env }: Use & { kind: 'program' }, call: Call): Use[] {
  if (ONLY_READS.test(name) || ANALYSES.test(name) || isRunner(name)) return [];
  const words = args.flatMap((arg) => arg.split(/\s+/));
  const from = (at: number): Use[] => usesOf({ ...call, cwd, input: undefined, words: args.slice(at) });
  const runner = args.findIndex(isRunner);
  const scripts = words.filter(
    (word, at) =>
      hasShellName(word) ||
      (name === OUTSIDE && at < 2 && hasScriptName(word)) ||
      inRepository(resolve(cwd, word)).some(
        (path) => isInToolingFolder(path) && isScript(base, path) && !isTestFile(path),
      ),
  );
  return [
    ...(runner < 0 ? [] : from(runner).filter(({ kind }) => kind !== 'computed')),
    ...scripts.map(
      (path): Use => ({ kind: 'script', path, args: [], bare: path.includes('*'), shell: false, cwd, env }),
    ),
  ];
}

/** The tools that take their commands from a file of their own, which is not parsed here. */
const CONFIGURED: [RegExp, string[]][] = [
  [/^tox$/, ['tox.ini', 'tox.toml', 'setup.cfg', 'pyproject.toml']],
  [/^nox$/, ['noxfile.py']],
  [/^(poe|hatch|pdm|pixi|task)$/, ['pyproject.toml', 'hatch.toml', 'pixi.toml']],
  [/^(invoke|inv)$/, ['tasks.py']],
  [/^(go-)?task$/, ['Taskfile.yml', 'Taskfile.yaml', 'taskfile.yml', 'taskfile.yaml']],
  [/^rake$/, ['Rakefile']],
  [/^gradlew?$/, ['build.gradle', 'build.gradle.kts']],
  [/^mvnw?$/, ['pom.xml']],
  [/^(cmake|ctest)$/, ['CMakeLists.txt']],
  [/^(pre-commit|prek)$/, ['.pre-commit-config.yaml']],
  [/^lefthook$/, ['lefthook.yml', '.lefthook.yml']],
  [/^mise$/, ['mise.toml', '.mise.toml']],
  [/^deno$/, ['deno.json', 'deno.jsonc']],
  [/^gulp$/, ['gulpfile.js', 'gulpfile.mjs']],
];

export const configurationOf = (program: string): string[] =>
  CONFIGURED.flatMap(([pattern, files]) => (pattern.test(posix.basename(program)) ? files : []));

const LIST_NAME = /\.(txt|li?st|conf|cfg|json|ya?ml)$|(^|\/)[^./]+$/;
const MAX_LISTS = 20;

export interface Suspects {
  /** Every script of the project. */
  all: string[];
  /** Those that the text names: by themselves, by their folder, or in a list. */
  named: Set<string>;
  /** The files that the text names, and that name scripts in turn. */
  lists: string[];
}

/** The files on which it may depend what a text runs, when that cannot be followed. */
export async function suspectsOf(base: Base, text: string, starts: string[]): Promise<Suspects> {
  const { files, folders } = namedIn(base, text, starts);
  const all = [...base.files.keys()].filter((path) => isScript(base, path) && !isFixture(path));
  const inside = new Set(folders);
  const named = new Set([...files, ...all.filter((path) => isBelow(path, inside))]);
  const lists: string[] = [];
  for (const list of files.filter((path) => LIST_NAME.test(path) && !isScript(base, path)).slice(0, MAX_LISTS)) {
    const listed = namedIn(base, await base.text(list), [...starts, posix.dirname(list)]).files.filter(hasShellName);
    for (const path of listed) named.add(path);
    if (listed.length > 0) lists.push(list);
  }
  return { all, named, lists };
}
