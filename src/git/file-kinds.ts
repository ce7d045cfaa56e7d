import { posix } from 'node:path';
import { parentsOf } from './disk.js';

// An ignore rule says that a file is not wanted, and is sometimes wrong. These rules tell from a path how likely that is.

const anyOf = (names: string): string => `(${names.trim().split(/\s+/).join('|')})`;
const named = (names: string): RegExp => new RegExp(`^${anyOf(names)}$`, 'i');
const endingIn = (extensions: string): RegExp => new RegExp(`\\.${anyOf(extensions)}$`, 'i');

const TOOL_FOLDER = named(`node_modules bower_components jspm_packages __pycache__ __pypackages__ site-packages venv
  .*\\.(egg-info|dist-info|dSYM) _*generated_* gen _build _site htmlcov test-results playwright-report storybook-static
  DerivedData xcuserdata Pods cmake-build-.* dist-newstyle zig-(out|cache) elm-stuff
  \\.(?!(github|gitlab|changeset|storybook|well-known)$).*`);
const OUTPUT_FOLDER = named(`(dist|build)([-_.].*)? out outputs? target obj coverage caches? te?mp logs? vendor deps
  reports? artifacts env`);
const SOURCE_FOLDER = named('src sources? app lib internal pkg cmd migrations?');
const FIXTURE_FOLDER = named('_*fixtures?_* __snapshots__ test[-_]?data golden');
const TOOL_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'CMakeCache.txt', 'conda-meta', '.rustc_info.json'];

const JUNK = named(`\\.DS_Store \\._.* Thumbs\\.db desktop\\.ini .*~ #.*# \\.#.* G?R?TAGS nohup\\.out Session\\.vim
  .*\\.(sw[a-p]|bak|orig|rej|tmp|pid|iml|py[cod]|class|o|a|so|dylib|dll|exe|map|tsbuildinfo|gcda|gcno|prof(raw)?)
  \\..*cache \\.coverage.* .*\\.min\\.(js|css) .*\\.d\\.[cm]?ts`);
const RUN_OUTPUT = named(
  '.*\\.log(\\.\\d+)? .*\\.(out|test|lcov) (coverage|junit|report).*\\.(xml|json|txt|html) lcov\\.info',
);
const PERSONAL = named(`\\..* .*\\.(env|pem|key|p12|pfx|jks|keystore|tfstate|code-workspace|sublime-\\w+)
  id_(rsa|ed25519|ecdsa).* .*\\.local(\\..*)? (CLAUDE|AGENTS|GEMINI)\\.md`);
const PERSONAL_WORD = /(?<![a-z])(local|secrets?|private|credentials?|personal|scratch)(?![a-z])/i;
const SENSITIVE = /(^|\/)(secrets?|private|credentials?|tokens?|(.*[-_.])?(dump|backup)s?)[./]/i;

const CODE = endingIn(`[cm]?[jt]sx? vue svelte astro css s[ac]ss less py pyi pyx rb erb rake php go rs java kts? scala
  groovy clj[sc]? c cc cpp cxx h hh hpp cs fs swift m mm dart exs? erl hs ml lua pl r jl zig nim sol sh bash zsh ps1
  bat sql prisma proto graphql gql tf`);
const PROSE = endingIn('mdx? rst adoc');
const DATA = endingIn('jsonc? ya?ml toml xml ini properties txt [ct]sv html? svg png jpe?g gif webp ico snap po');
const COMPILED = endingIn('[cm]?js css c cpp h py html');
const COMPILES = endingIn('[cm]?tsx? jsx coffee vue svelte s[ac]ss less pyx proto y l in mdx?');

const isIn = (folders: RegExp, path: string): boolean =>
  parentsOf(path).some((each) => folders.test(posix.basename(each)));

/** Whether a folder is named as tools name theirs, or holds a tool's mark among its `names`. */
export function isOutputFolder(folder: string, names: string[] = []): boolean {
  const name = posix.basename(folder);
  if (TOOL_FOLDER.test(name) || TOOL_MARKS.some((mark) => names.includes(mark))) return true;
  return OUTPUT_FOLDER.test(name) && !isIn(SOURCE_FOLDER, folder) && !isIn(FIXTURE_FOLDER, folder);
}

/** `output` can be made again, `personal` belongs to one machine, and `source` is plainly part of the project. */
export type FileKind = 'output' | 'personal' | 'source' | 'other';

/** Tells the kind of an ignored file from its path, the `rule` that ignores it and the project's own files. */
export function fileKinds(projectFiles: string[]): (path: string, rule: string) => FileKind {
  const typeInFolder = (path: string): string => `${posix.dirname(path)}/${posix.extname(path)}`;
  const stemOf = (path: string): string => posix.basename(path).replace(/(_pb2?(_grpc)?)?\..*/s, '');
  const belowTop = (path: string): string => path.slice(path.indexOf('/') + 1);
  const types = new Set(projectFiles.filter((path) => path.includes('/') && posix.extname(path)).map(typeInFolder));
  const stems = new Set(projectFiles.filter((path) => COMPILES.test(path)).map(stemOf));
  const sources = new Set(projectFiles.filter((path) => path.startsWith('src/')).map(belowTop));
  const isCompiled = (path: string): boolean =>
    COMPILED.test(path) && (stems.has(stemOf(path)) || sources.has(belowTop(path)));

  return (path, rule) => {
    const name = posix.basename(path);
    const hasKin = types.has(typeInFolder(path));
    if (JUNK.test(name) || isIn(TOOL_FOLDER, path)) return 'output';
    if (PERSONAL.test(name) || PERSONAL_WORD.test(rule)) return 'personal';
    if (isIn(FIXTURE_FOLDER, path)) return 'source';
    if (RUN_OUTPUT.test(name) || isCompiled(path)) return 'output';
    if (parentsOf(path).some((folder) => isOutputFolder(folder)))
      return hasKin && CODE.test(name) ? 'source' : 'output';
    if (CODE.test(name) || hasKin || (PROSE.test(name) && path.includes('/'))) return 'source';
    return DATA.test(name) && isIn(SOURCE_FOLDER, path) ? 'source' : 'other';
  };
}

/** A name such as `dump.sql` or `secrets.js`, which may be just what a rule for its type is there to keep out. */
export const soundsSensitive = (path: string): boolean => SENSITIVE.test(path);

export const saysGenerated = (opening: string): boolean =>
  /@generated|do not (edit|modify)|auto-?generated|automatically generated|generated automatically/i.test(opening);
