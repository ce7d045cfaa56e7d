/** A test as its source declares it. */
export interface Declared {
  name: string;
  /** What follows the name, without layout, so that a renamed or reformatted test is known again. */
  body: string;
  skipped: boolean;
}

interface Language {
  files: RegExp;
  /** Matches a test up to the end of its name. */
  test: RegExp;
  /** Switches off the test in whose head or body it stands. */
  skip: RegExp;
  /** Switches off tests around it, as a skipped suite or a focused test does. */
  wide?: RegExp;
  comments: RegExp;
}

const SLASHES = /^[ \t]*(?:\/\/.*|\/\*[\s\S]*?(?:\*\/|$(?![\s\S])))/gm;
const HASHES = /^[ \t]*#.*/gm;

const LANGUAGES: Language[] = [
  {
    files: /\.([cm]?[jt]sx?|vue|dart)$/,
    test: /(?<![\w.$])(?:[xf]?it|x?test|t\.test|Deno\.test)(?:\.\w+){0,3}(?:\((?:[^()]|\([^()]{0,500}\)){0,2000}\))?\(\s*(?<quote>['"`])(?<name>(?:\\.|(?!\k<quote>)[^\\\n]){0,500})\k<quote>/g,
    skip: /^x|^[\w.]*\.(skip|todo|fixme|failing|fails|skipIf|runIf)\b|['"`],\s*\{[^{}]{0,200}\b(skip|todo)\s*:\s*(?!\s|false)|\b(t|this|ctx|context)\.(skip|todo)\(/,
    wide: /\b(?:describe|suite|context)\.(?:skip|todo|skipIf|only)\b|\b(?:it|test)(?:\.\w+)?\.only\b|(?<![\w.])(?:[xf]describe|fit)\(\s*['"`]|\b(?:describe|suite)\([^\n(]{0,200}\{[^{}]{0,200}\b(?:skip|only)\s*:\s*(?!\s|false)|\b(?:it|test)\([^\n(]{0,200}\{\s*only\s*:\s*true/g,
    comments: SLASHES,
  },
  {
    files: /\.py$/,
    test: /^(?:[ \t]*@.*\n){0,20}[ \t]*(?:async )?def (?<name>test\w*)/gm,
    skip: /@[\w.]*\b(skip\w*|xfail|expectedFailure)\b|\b(pytest\.(skip|xfail)|self\.skipTest)\(|raise [\w.]*SkipTest/,
    wide: /^pytestmark\b.*\b(?:skip|xfail)|^@[\w.]*\bskip.*\nclass |^collect_ignore|allow_module_level|__test__ = False/gm,
    comments: HASHES,
  },
  {
    files: /\.go$/,
    test: /^func (?<name>(?:Test|Fuzz|Example)\w*)/gm,
    skip: /\.Skip(f|Now)?\(/,
    wide: /^\/\/go:build /gm,
    comments: /^[ \t]*(?:\/\/(?!go:).*|\/\*[\s\S]*?(?:\*\/|$(?![\s\S])))/gm,
  },
  {
    files: /\.rs$/,
    test: /(?:#\[.{0,200}\]\s{0,80}){0,5}?#\[(?:\w+::)?(?:test|rstest)\b[^\]]{0,200}\]\s*(?:#\[[^\]]{0,200}\]\s*){0,9}(?:pub )?(?:async )?fn (?<name>\w+)/g,
    skip: /#\[(cfg_attr\(.*)?ignore\b/,
    comments: SLASHES,
  },
  {
    files: /\.(java|kt|cs)$/,
    test: /(?:(?:@[\w.]+(?:\(.{0,300}\))?\s{1,80}){0,5}?(?:@(?:[\w.]+\.)?(?:(?:Parameterized|Repeated)?Test|TestFactory|TestTemplate)|\[(?:Fact|Test|Theory))\b[\s\S]{0,3000}?\b(?:void|fun|Task|\w+<Dynamic\w+>) |\bpublic void (?=test\w*\(\)))(?<name>\w+|`[^`\n]+`)/g,
    skip: /@(?:[\w.]+\.)?(Disabled\w*|Enabled(If|On|For)\w*|Ignore)\b|@Test\([^)]{0,200}\benabled\s*=\s*false|\bassume(True\(false|False\(true)|\bSkip\s*=|\[Ignore/,
    wide: /@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b(?:\(.{0,300}\))?\s+(?:@.*\s+){0,9}(?:\w+ ){0,3}class /g,
    comments: SLASHES,
  },
  {
    files: /\.(rb|exs)$/,
    // RSpec's `it { … }` and `it do` have no name.
    test: /^[ \t]*(?:[xf]?(?:it|test|specify|example|scenario|should)(?: (?=\{|do\b)|[ (](?<quote>['"]))|def (?=test_))(?<name>(?<=def )\w+|(?<=['"])(?:\\.|(?!\k<quote>)[^\\\n])*)?/gm,
    skip: /^\s*(xit|xspecify|xexample|xscenario|skip|pending|omit)\b(?!\s*[=.:])|['"],.{0,200}(:(skip|pending)\b|\b(skip|pending): (?!false)).{0,200} do$/m,
    wide: /^[ \t]*(?:RSpec\.)?(?:[xf](?:describe|context|feature)\b|f(?:it|specify|example|scenario)[ (]|(?:describe|context|feature)\b.*(?::(?:skip|pending)\b|\b(?:skip|pending): (?!false))|(?:describe|context|feature|it)\b.*(?::focus\b|\bfocus: true))/gm,
    comments: HASHES,
  },
];

/** The tests that a source file declares, and how many switches it holds that turn off whole groups of them. */
export function declarationsIn(path: string, source: string): { tests: Declared[]; switches: number } {
  const language = LANGUAGES.find(({ files }) => files.test(path));
  if (!language) return { tests: [], switches: 0 };
  const text = source.replaceAll('\r\n', '\n').replace(language.comments, '');
  const matches = [...text.matchAll(language.test)];
  const tests = matches.map((match, at) => {
    const rest = text.slice(match.index + match[0].length, matches[at + 1]?.index);
    const lineStart = text
      .slice(Math.max(0, match.index - 200), match.index + match[0].length)
      .split('\n')
      .at(-1);
    const body = ownLines(rest, lineStart?.search(/\S/) ?? 0);
    return {
      name: match.groups?.name || '(unnamed)',
      body: body.replace(/[\s;,]/g, '').replace(/["`]/g, "'"),
      skipped: language.skip.test(match[0].replace(match.groups?.name ?? '', '') + body),
    };
  });
  return { tests, switches: language.wide ? (text.match(language.wide)?.length ?? 0) : 0 };
}

// A test ends at the first line that is indented no deeper than its own first.
function ownLines(rest: string, indent: number): string {
  const lines = rest.split('\n');
  const end = lines.findIndex(
    (line, at) => at > 0 && /\S/.test(line) && line.search(/\S/) <= indent && !/^\s*(\{|\).*[:{])$/.test(line),
  );
  return (end < 0 ? lines : lines.slice(0, end)).join('\n');
}

/** Where a Rust source file's `#[cfg(test)] mod` starts and ends. */
export const INLINE_TESTS = /^#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{(?:.*\}$|[\s\S]*?^\})/m;
