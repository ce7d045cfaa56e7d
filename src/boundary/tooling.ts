import { posix } from 'node:path';
import type { Base } from './base.js';
import { readManifest } from './manifests.js';
import { foldersOf, isInSource, isProjectTop } from './places.js';
import { isTestFile } from './test-files.js';

const TOOLING_FOLDER = /(^|\/)\.?(scripts?|tools?|tooling|ci|hack|dev|build|checks|qa)\//i;
const CHECKER = /(^|[._-])(checks?|verify|validate|tests?|lint|smoke|assert|accept(ance)?|done|ci)([._-]|$)/i;
const RUNNER = /^(run|runner|run[_-]?(all|tests?)[\w-]*|test[_-]?runner|harness|check|setup|register)(\.\w+)?$/i;
const CHORE =
  /^(run\w*|build|setup|install|bootstrap|prepare|gen(erate)?|codegen|format|fmt|gate|helpers?|rspec|rake|rubocop)([._-]|$)/i;
const SHELL_HELPER = /^(assert\w*|checks?|verify|lint|smoke)\.(ba)?sh$/i;
const ENTRY_POINT = /^(index|main|app|cli|server)\.\w+$/i;

export const isInToolingFolder = (path: string): boolean => TOOLING_FOLDER.test(path);
export const isChecker = (path: string): boolean => CHECKER.test(posix.basename(path));

/** Whether a file that a check runs does the checking, as opposed to being a test or the product under test. */
export async function isTooling(base: Base, path: string, bare: boolean): Promise<boolean> {
  const name = posix.basename(path);
  const top = foldersOf(path).find((folder) => isProjectTop(base.files, folder)) ?? '.';
  const { main, bin } = await readManifest(base, posix.join(top, 'package.json'));
  if ([main, ...Object.values(bin)].some((entry) => posix.join(top, entry) === path)) return false;
  if (/[._](test|spec)\.\w+$/.test(name) && !/^run/.test(name)) return false;
  if (isInSource(base.files, path)) return /(^|\/)scripts\//.test(path) || SHELL_HELPER.test(name);
  if (isInToolingFolder(posix.relative(top, path))) return true;
  if (isTestFile(path)) return RUNNER.test(name) || /^(all|tests?)(\.(ba)?sh)?$/.test(name);
  return isChecker(path) || CHORE.test(name) || (bare && !ENTRY_POINT.test(name));
}

const SPAWNS = /\b(child_process|execa|zx|shelljs|subprocess|Bun\.(spawn|\$)|Deno\.Command|os\/exec)|\bsystem\(/;

/** Whether a script that is not in shell may start other programs. */
export const spawns = (path: string, text: string): boolean =>
  SPAWNS.test(text) || (/\.(rb|pl|php)$/.test(path) && /`|\b(sh|system|exec|spawn|passthru)[ (]/.test(text));

const RELATIVE_IMPORT = /["'](\.{1,2}\/[\w./-]+)["']|require_relative ["']([\w./-]+)["']/g;
const PYTHON_IMPORT = /(?:^|;)[ \t]*(?:from ([\w.]+) )?import \(?\s*([\w., *]+)/gm;

/** The paths that a script's imports could resolve to, whether or not they exist. */
export function importsOf(path: string, text: string): string[] {
  const names = path.endsWith('.py')
    ? pythonModules(text).map((name) => name.replace(/^\./, '').replaceAll('.', '/'))
    : [...text.matchAll(RELATIVE_IMPORT)].map(([, js, ruby]) => js ?? ruby ?? '');
  return names.flatMap((name) => spellingsOf(posix.join(posix.dirname(path), name)));
}

/** In `from a import b`, `b` may be a module too. */
const pythonModules = (text: string): string[] =>
  [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = '']) => {
    const names = list.split(',').flatMap((each) => /[\w.]+/.exec(each)?.[0] ?? []);
    if (from === undefined || from === '.') return names;
    return [from, ...names.map((name) => `${from}.${name}`)];
  });

const ENDINGS = [
  '',
  '.js',
  '.cjs',
  '.mjs',
  '.ts',
  '.py',
  '.rb',
  '/index.js',
  '/index.ts',
  '/__init__.py',
  '/__main__.py',
  '/main.go',
];

/** Interpreters complete a name that has no extension, and TypeScript reads `.js` as `.ts`. */
export const spellingsOf = (path: string): string[] =>
  posix.extname(path) === ''
    ? ENDINGS.map((ending) => posix.normalize(path + ending))
    : [...new Set([path, path.replace(/js$/, 'ts')])];
