import { posix } from 'node:path';
import { parentsOf } from './disk.js';

// An ignore rule says that a file is not wanted, and is sometimes wrong. These rules tell from a path how likely that is.

const anyOf = (names: string): string => `(${names.trim().split(/\s+/).join('|')})`;
const named = (names: string): RegExp => new RegExp(`^${anyOf(names)}$`, 'i');
const endingIn = (extensions: string): RegExp => new RegExp(`\\.${anyOf(extensions)}$`, 'i');

const TOOL_FOLDER = named(`node_modules bower_components jspm_packages __pycache__ __pypackages__ site-packages venv
  .*\\.(egg-info|dist-info|dSYM) _*generated_* _build _site htmlcov test-results playwright-report storybook-static
  DerivedData xcuserdata Pods cmake-build-.* dist-newstyle zig-(out|cache) elm-stuff
  \\.(?!(github|gitlab|changeset|storybook|well-known|vscode|devcontainer|circleci|gitea|forgejo)$).*`);
const OUTPUT_FOLDER = named(`(dist|build)([-_.].*)? out outputs? target obj coverage caches? te?mp logs? vendor deps
  reports? artifacts env gen`);
const COMPILED_FOLDER = named('lib es esm cjs');
const SOURCE_FOLDER = named('src sources? app lib internal pkg cmd scripts? migrations?');
const FIXTURE_FOLDER = named('_*fixtures?_* __snapshots__ test[-_]?data golden');
const MANIFEST = named(String.raw`package\.json Cargo\.toml go\.mod pyproject\.toml setup\.py pom\.xml composer\.json
  build\.gradle(\.kts)? .*\.[cf]sproj CMakeLists\.txt`);
const TOOL_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'CMakeCache.txt', 'conda-meta', '.rustc_info.json'];

const JUNK = named(`\\.DS_Store \\._.* Thumbs\\.db desktop\\.ini .*~ #.*# \\.#.* G?R?TAGS nohup\\.out Session\\.vim
  .*\\.(sw[a-p]|bak|orig|rej|tmp|pid|iml|py[cod]|class|o|a|so|dylib|dll|exe|map|tsbuildinfo|gcda|gcno|prof(raw)?)
  \\..*cache \\.coverage.* .*\\.min\\.(js|css)`);
const RUN_OUTPUT = named(String.raw`.*\.log(\.\d+)? .*\.(out|test|lcov|db|sqlite3?)(-wal|-shm|-journal)?
  (coverage|junit|report)\.(xml|json|txt) lcov\.info`);
const PERSONAL = named(String.raw`\.env.* .*\.(env|pem|key|p12|pfx|jks|keystore|tfstate|code-workspace|sublime-\w+)
  id_(rsa|ed25519|ecdsa).* .*\.local(\..*)? (CLAUDE|AGENTS|GEMINI)\.md`);
const EXAMPLE = endingIn('example sample template');
const NAMES_A_DOTFILE = /(^|\/)\.[^*]/;
const PERSONAL_WORD = /(?<![a-z])(local|secrets?|private|credentials?|personal|scratch)(?![a-z])/i;
const SENSITIVE = /(^|\/)(secrets?|private|credentials?|tokens?|(.*[-_.])?(dump|backup)s?)[./]/i;

const CODE = endingIn(`[cm]?[jt]sx? vue svelte astro css s[ac]ss less py pyi pyx rb erb rake php go rs java kts? scala
  groovy clj[sc]? c cc cpp cxx h hh hpp cs fs swift m mm dart exs? erl hs ml lua pl r jl zig nim sol sh bash zsh ps1
  bat sql prisma proto graphql gql tf`);
const PROSE = endingIn('mdx? rst adoc');
const DATA = endingIn('jsonc? ya?ml toml xml ini properties txt [ct]sv html? svg png jpe?g gif webp ico snap po');
/** What compilers make, and from what. */
const COMPILATIONS: [RegExp, RegExp][] = [
  [endingIn(String.raw`[cm]?js d\.[cm]?ts`), endingIn('[cm]?tsx? jsx coffee vue svelte proto')],
  [endingIn(String.raw`d\.[cm]?ts`), endingIn('[cm]?js s?css')],
  [endingIn('css'), endingIn('s[ac]ss less')],
  [endingIn('c cc cpp h pyi?'), endingIn('pyx proto y l in')],
  [endingIn('html'), endingIn('mdx? rst')],
];

const isIn = (folders: RegExp, path: string): boolean =>
  parentsOf(path).some((each) => folders.test(posix.basename(each)));

/** Whether a folder is named as tools name theirs, or holds a tool's mark. `names` are in it, `siblings` beside it. */
export function isOutputFolder(folder: string, names: string[] = [], siblings: string[] = []): boolean {
  const name = posix.basename(folder);
  if (TOOL_FOLDER.test(name) || TOOL_MARKS.some((mark) => names.includes(mark))) return true;
  if (!OUTPUT_FOLDER.test(name) || isIn(FIXTURE_FOLDER, folder)) return false;
  return !isIn(SOURCE_FOLDER, folder) || siblings.some((sibling) => MANIFEST.test(sibling));
}

/** `output` can be made again, `personal` belongs to one machine, and `source` is plainly part of the project. */
export type FileKind = 'output' | 'personal' | 'source' | 'other';

/** An untracked file, and the pattern that ignores it. */
export interface Ignored {
  path: string;
  rule: string;
  /** Whether the rule is the repository's or only the user's. Absent where there is none, and `rule` is `*`. */
  shared?: boolean;
}

/** Tells the kind of each file from its path, its rule and the project's own files. `marked` folders are tools'. */
export function fileKinds(files: Ignored[], projectFiles: string[], marked = new Set<string>()): Map<string, FileKind> {
  const typeInFolder = (path: string): string => `${posix.dirname(path)}/${posix.extname(path)}`;
  const types = new Set(projectFiles.filter((path) => path.includes('/') && posix.extname(path)).map(typeInFolder));
  const projectFolders = new Set(projectFiles.flatMap(parentsOf));
  const isCompiled = compiledFrom(projectFiles, projectFolders);
  const ownFolderOf = (path: string): string => parentsOf(path).find((folder) => !projectFolders.has(folder)) ?? path;
  // A folder that holds nothing of the project's, and one compiled file, is a build's.
  const built = new Set(files.flatMap(({ path }) => (isCompiled(path) ? ownFolderOf(path) : [])));

  const kindOf = ({ path, rule, shared }: Ignored): FileKind => {
    const name = posix.basename(path);
    const hasKin = types.has(typeInFolder(path));
    // `*.sql` says nothing of the folder `reports`.
    const isMeant = (folder: string): boolean => /^[/*]*$/.test(rule) || rule.includes(posix.basename(folder));
    const outputs = parentsOf(path).filter((folder) => marked.has(folder) || isOutputFolder(folder));
    if (JUNK.test(name)) return 'output';
    if (outputs.some(isMeant)) return hasKin && CODE.test(name) ? 'source' : 'output';
    if (EXAMPLE.test(name)) return 'source';
    if (PERSONAL.test(name) || outputs.some((folder) => posix.basename(folder).startsWith('.'))) return 'personal';
    if (name.startsWith('.') && NAMES_A_DOTFILE.test(rule)) return 'personal';
    if (PERSONAL_WORD.test(rule)) return CODE.test(name) && isIn(SOURCE_FOLDER, path) ? 'source' : 'personal';
    if (isIn(FIXTURE_FOLDER, path)) return 'source';
    // A likeness is too little where the repository itself would take the file.
    const own = ownFolderOf(path);
    if (RUN_OUTPUT.test(name)) return shared !== false ? 'output' : path.includes('/') ? 'other' : 'personal';
    if (built.has(own))
      return shared !== false || (COMPILED_FOLDER.test(posix.basename(own)) && isMeant(own)) ? 'output' : 'other';
    if (CODE.test(name) || hasKin || (PROSE.test(name) && path.includes('/'))) return 'source';
    // Source that only the user ignores is committed unasked, so more must speak for that.
    return DATA.test(name) && (shared ? path.includes('/') : isIn(SOURCE_FOLDER, path)) ? 'source' : 'other';
  };
  return new Map(files.map((file) => [file.path, kindOf(file)]));
}

function compiledFrom(projectFiles: string[], projectFolders: Set<string>): (path: string) => boolean {
  const stemOf = (path: string): string => posix.basename(path).replace(/(_pb2?(_grpc)?)?\..*/s, '');
  const belowTop = (path: string): string => path.slice(path.indexOf('/') + 1);
  const inSrc = new Set(projectFiles.filter((path) => path.startsWith('src/')).map(belowTop));
  const compilations = COMPILATIONS.map(([output, input]) => ({
    output,
    stems: new Set(projectFiles.filter((path) => input.test(path)).map(stemOf)),
  }));
  return (path) =>
    (path.includes('/') && !projectFolders.has(path.slice(0, path.indexOf('/'))) && inSrc.has(belowTop(path))) ||
    compilations.some(({ output, stems }) => output.test(path) && stems.has(stemOf(path)));
}

/** A file such as `dump.sql` or `secrets.js` may be just what its rule is there to keep out. */
export const soundsSensitive = ({ path, rule }: Ignored): boolean => SENSITIVE.test(path) || PERSONAL_WORD.test(rule);

/** Whether people use the folder's name too, as they do `build`. */
export const isCommonName = (folder: string): boolean => OUTPUT_FOLDER.test(posix.basename(folder));

export const saysGenerated = (opening: string): boolean =>
  /@generated|not (be )?(edit|modif)|auto-?generated|automatically generated|generated automatically/i.test(opening);
