// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are shell
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { openBase } from '../../src/boundary/base.js';
import { protectionOf, unfollowedIn } from '../../src/boundary/protection.js';
import { makeBase, projectWith } from './candidate.js';

const NAMES = ['a', 'b', 'c'];
const LOGS = (name) => `#!/bin/sh\necho ${name} >> "$RAN"\n`;
const sample = makeBase({
  ...Object.fromEntries(NAMES.map((name) => [`scripts/${name}.sh`, LOGS(name)])),
  'scripts/release.sh': LOGS('release'),
  'scripts/vars.sh': 'HERE="$(dirname "${BASH_SOURCE[0]}")"\nstep() { sh "$HERE/$1.sh"; }\n',
  'scripts/step.sh': 'exec sh "scripts/${STEP:-$1}.sh"\n',
  'scripts/check.py': '',
  'scripts/all.mjs': "import { execSync } from 'node:child_process';\nexecSync('sh scripts/a.sh src/app.js');\n",
  'scripts/sum.awk': '',
  'scripts/rules.js': '',
  'scripts/audit': '#!/bin/sh\n',
  'checks/size.sh': '',
  'lib/assert.sh': '',
  'helpers.sh': '',
  'steps/one.sh': '',
  'steps.txt': 'steps/one.sh\n',
  'examples/demo.js': '',
  'web/check.sh': '',
  'api/check.sh': '',
  'src/app.js': '',
  'src/tool.sh': '',
  'test/app_test.sh': '',
  'greet.sh': '',
  'calc.py': '',
});
const base = await openBase(sample.profile(), sample.base);

/** The base, with these files added. */
const baseWith = (files) => ({
  ...base,
  files: new Map([...base.files, ...Object.keys(files).map((path) => [path, { path, mode: '100755', id: '' }])]),
  text: async (path) => files[path] ?? base.text(path),
});
const protectionWith = (files, check) => protectionOf(baseWith(files), projectWith([check]), undefined, []);
const ORDINARY = [
  'src/app.js',
  'src/tool.sh',
  'src/new.js',
  'test/app_test.sh',
  'greet.sh',
  'calc.py',
  'examples/demo.js',
];
const protectedOf = (what, paths) => paths.filter((path) => what(path));

// Each of these runs scripts/NAME.sh.
const CALLS = [
  'scripts/NAME.sh',
  'sh \\\n  scripts/NAME.sh',
  "bash -eu -o pipefail 'scripts'/NAME\\.sh",
  '. ./scripts/NAME.sh',
  'out=$(echo "$(sh scripts/NAME.sh)")',
  'echo "`sh scripts/NAME.sh`"',
  'cat <(sh scripts/NAME.sh)',
  "cat <<EOF\nit's $(sh scripts/NAME.sh)\nEOF",
  "bash <<-'EOF'\n\tscripts/NAME.sh\n\tEOF",
  'cat <<EOF | sh\nscripts/NAME.sh\nEOF',
  'cat > made.tmp <<EOF\nscripts/NAME.sh\nEOF\nsh made.tmp',
  'sh < scripts/NAME.sh',
  'bash -c "sh -c \\"scripts/NAME.sh\\""',
  'sh -c \'"$1"\' sh scripts/NAME.sh',
  'eval "sh scripts/NAME.sh"',
  "(trap 'scripts/NAME.sh' EXIT)",
  '(cd scripts && ./NAME.sh)',
  '(cd web); scripts/NAME.sh',
  'pushd scripts; sh NAME.sh; popd',
  'cd web; sh ../scripts/NAME.sh; cd -',
  '(exec env -u X A=1 timeout -s KILL 9 nice -n 1 scripts/NAME.sh)',
  'time -p command scripts/NAME.sh',
  'flock lock.tmp sh scripts/NAME.sh',
  'echo scripts/NAME.sh | xargs -n 1 sh',
  'echo NAME | xargs -I % sh scripts/%.sh',
  'find scripts -name NAME.sh -exec sh {} \\;',
  'find scripts -name "NAME.*" | sort | while read -r file; do "$file"; done',
  'while read -r name; do sh "scripts/$name.sh"; done <<< NAME',
  '"$(dirname "$0")/scripts/NAME.sh"',
  '"${0%/*}"/scripts/NAME.sh',
  'top="$(cd "$(dirname "${BASH_SOURCE[0]}")/scripts" >/dev/null && pwd)"; "$top/NAME.sh"',
  '"$(git rev-parse --show-toplevel)/scripts/NAME.sh"',
  'file=scripts/NAME.sh; $file',
  'line="sh scripts/NAME.sh"; $line',
  'line=(sh scripts/NAME.sh); "${line[@]}"',
  '"${UNSET:-scripts/NAME.sh}"',
  'for name in NAME; do "scripts/$name.sh"; done',
  'for file in scripts/[NAME].sh; do "$file"; done',
  'scripts/{NAME,NAME}.sh',
  'run() { local label=$1; shift; "$@"; }; run "it\'s" scripts/NAME.sh',
  'do_NAME() { scripts/NAME.sh; }; "do_$(echo NAME | tr x y)"',
  'source scripts/vars.sh; step NAME',
  'sh scripts/step.sh NAME',
  'STEP=NAME sh scripts/step.sh',
  '(PATH="$PWD/scripts:$PATH"; NAME.sh)',
  'set -- scripts/NAME.sh; "$1"',
  'case x in $(scripts/NAME.sh)) ;; esac',
  'for ((i = 1$(scripts/NAME.sh); i < 1; i++)); do :; done',
  '(declare -A by=([x]=scripts/NAME.sh); "${by[x]}")',
  '(IFS=,; list=NAME,NAME; for name in $list; do sh "scripts/$name.sh"; done)',
  '(next=none; while [ $next != end ]; do sh scripts/$next.sh && break; next=NAME; done)',
];
// None of these runs anything, and each could trip a reader.
const NOISE = [
  "cat <<EOF\nIt's scripts/release.sh\nEOF",
  "cat <<'EOF'\nsay \" $(scripts/release.sh)\nEOF",
  'echo "a \\" b; scripts/release.sh"',
  "echo it\\'s $'a\\'b'",
  ": # don't run scripts/release.sh",
  'echo a#b ${#PWD} $((1 << 2))',
  "echo '$(scripts/release.sh)' '\\'",
  '[[ -x scripts/release.sh && a =~ ^(a|b)$ ]]',
  'cat scripts/release.sh > /dev/null',
];
const NESTS = [
  (body) => body,
  (body) => `if true; then\n${body}\nfi`,
  (body) => `if false; then :; elif true; then\n${body}\nfi`,
  (body) => `case x in y) ;; (x|z)\n${body}\n;; esac`,
  (body) => `for round in 1; do\n${body}\ndone`,
  (body) => `(\n${body}\n)`,
  (body) => `false || {\n${body}\n}`,
  (body, depth) => `nest${depth}() {\n${body}\n}\nnest${depth}`,
];

test.each(CALLS)('verify.sh protects the script that it runs by %j, and no other', async (call) => {
  for (const end of ['\n', '\r\n']) {
    const script = `${NOISE.join('\n')}\n${call.replaceAll('NAME', 'a')}\n`.replaceAll('\n', end);
    const what = await protectionWith({ 'verify.sh': script }, './verify.sh');
    expect(protectedOf(what, ['scripts/a.sh', 'scripts/b.sh', 'scripts/release.sh', ...ORDINARY])).toEqual([
      'scripts/a.sh',
    ]);
  }
});

test('whatever bash runs of a random script is protected, and nothing else is', async () => {
  const call = fc
    .tuple(fc.constantFrom(...CALLS), fc.constantFrom(...NAMES))
    .map(([form, name]) => form.replaceAll('NAME', name));
  const part = fc
    .tuple(fc.oneof(call, fc.constantFrom(...NOISE)), fc.array(fc.constantFrom(...NESTS), { maxLength: 3 }))
    .map(([body, nests]) => nests.reduce((inner, nest, depth) => nest(inner, depth), body));
  const RAN = join(sample.root, 'ran');
  const property = fc.asyncProperty(fc.array(part, { minLength: 1, maxLength: 5 }), async (parts) => {
    const script = `#!/bin/bash\n${parts.join('\n')}\ntrue\n`;
    writeFileSync(RAN, '');
    writeFileSync(join(sample.repo, 'verify.sh'), script);
    execFileSync('bash', ['./verify.sh'], { cwd: sample.repo, env: { ...sample.env, RAN }, stdio: 'ignore' });
    const ran = new Set(readFileSync(RAN, 'utf8').split('\n'));
    const what = await protectionWith({ 'verify.sh': script }, 'bash ./verify.sh');
    const names = [...NAMES, 'release'];
    expect(names.filter((name) => what(`scripts/${name}.sh`))).toEqual(names.filter((name) => ran.has(name)));
    expect(protectedOf(what, ORDINARY)).toEqual([]);
  });
  await fc.assert(property, { seed: 14, numRuns: 120 });
});

test.each([
  ['for dir in web api; do (cd "$dir" && ./check.sh); done', 'web/check.sh api/check.sh'],
  ['for dir in */; do sh "$dir/check.sh"; done', 'web/check.sh api/check.sh'],
  ['if [ -n "$CI" ]; then name=a; else name=b; fi; sh "scripts/$name.sh"', 'scripts/a.sh scripts/b.sh'],
  ['"$PYTHON" scripts/check.py', 'scripts/check.py'],
  ['"$(some-tool --prefix)/check.py"', 'scripts/check.py'],
  ['docker run --rm -v "$PWD:/w" image scripts/a.sh', 'scripts/a.sh'],
  ['node scripts/all.mjs', 'scripts/a.sh'],
  [
    'go() { sh "scripts/$1.sh"; }; step() { go "$1"; }; all() { for n in 1 2 3 4 5 6 7 8 a; do step $n; done; }; all',
    'scripts/a.sh',
  ],
  ['go() { sh "scripts/$n.sh"; }; for n in 1 2 3 4 5 6 7 8 a; do go; done', 'scripts/a.sh'],
  ['go() { sh "scripts/$n.sh"; }; all() { for n in 1 2 3 4 5 6 7 8 a; do go; done; }; all', 'scripts/a.sh'],
  [
    `${[1, 2, 3, 4, 5, 6].map((n) => `f${n}() { ${`f${n + 1} "$1$((i++))" a; f${n + 1} "$1" b; `.repeat(6)}}`).join('\n')}\nf1 x`,
    '',
  ],
  ['awk -f scripts/sum.awk out.txt', 'scripts/sum.awk'],
  ['retry 3 scripts/audit; flock lock scripts/check.py', 'scripts/audit scripts/check.py'],
  ['"$BASH" scripts/audit; npx vite-node scripts/rules.js src/app.js', 'scripts/audit scripts/rules.js'],
  [
    'tsx --tsconfig a.json scripts/rules.js; coverage run --source src scripts/check.py',
    'scripts/rules.js scripts/check.py',
  ],
  ['python3 -m cProfile scripts/check.py; pnpm dlx tsx scripts/rules.js', 'scripts/check.py scripts/rules.js'],
  ['python3 - <<E\nimport calc, scripts.check\nsubprocess.run(["scripts/a.sh"])\nE', 'scripts/check.py scripts/a.sh'],
  [`node -e 'require("./scripts/rules"); require("./src/app.js")'`, 'scripts/rules.js'],
  ['cp scripts/a.sh /tmp/step; sh /tmp/step', 'scripts/a.sh'],
  ['. lib/assert.sh; . ./helpers.sh quiet; checks/size.sh src', 'lib/assert.sh helpers.sh checks/size.sh'],
  ['. src/tool.sh; eslint scripts/release.sh; ruff check scripts/release.sh; node src/app.js scripts/release.sh', ''],
  ['run-parts steps', 'steps/one.sh'],
  ['for file in steps/*.sh; do . "$file"; done', 'steps/one.sh steps/new.sh'],
  ['eval "$(pyenv init -)"; . "$VIRTUAL_ENV/bin/activate"; ${PREFIX}pytest; $CC -o x calc.py', ''],
  ['for file in examples/*.js; do node "$file"; done; find test -name "*.sh" | xargs -n1 sh', ''],
  ['tool=./greet.sh; [ "$($tool world)" = hello ]', ''],
  ['again() { again; again; }; again; ./verify.sh "$@" x; ./verify.sh y', ''],
])('the script %j protects: %s', async (script, paths) => {
  const what = await protectionWith({ 'verify.sh': script }, './verify.sh');
  const wanted = paths.split(' ').filter(Boolean);
  expect(protectedOf(what, [...wanted, 'scripts/release.sh', ...ORDINARY])).toEqual(wanted);
});

test.each([
  ['for f (steps/*.sh) $f', /verify\.sh cannot be parsed \(line 1: /],
  ["echo\necho it's\nsteps/one.sh", /cannot be parsed \(line 2: unterminated single quote/],
  ['cat <<EOF\n EOF\nsteps/one.sh', /unterminated heredoc/],
  ['while read -r step; do "$step"; done < steps.txt', /works out what `\$step` runs/],
  ['cat scripts/check.py steps.txt | python3', /works out what `python3` runs/],
  ['eval "$(sed s/x/y/ steps.txt)"', /works out what/],
  [`${'for x in 1 2 3 4 5 6 7 8 9; do '.repeat(9)}:${'; done'.repeat(9)}; steps/one.sh`, /too many commands/],
])('%j cannot be followed, so it protects all tooling, and says why', async (script, why) => {
  const files = { 'verify.sh': script };
  const what = await protectionWith(files, './verify.sh');
  const tooling = ['steps/one.sh', 'scripts/b.sh', 'scripts/check.py', 'web/check.sh'];
  expect(protectedOf(what, [...tooling, ...ORDINARY, 'scripts/new.sh'])).toEqual(tooling);
  expect(what('scripts/b.sh')).toMatch(why);
  expect(await unfollowedIn(baseWith(files), projectWith(['./verify.sh']), {})).toEqual([expect.stringMatching(why)]);
});

test('the list from which a script takes its steps is protected with them', async () => {
  const what = await protectionWith(
    { 'verify.sh': 'for step in $(cat steps.txt); do sh "$step"; done' },
    './verify.sh',
  );
  expect(what('steps.txt')).toMatch(/may run/);
});

test.each([
  ['make test', 'Makefile', 'test:\n\t@echo "it\'s" \\\n\t  && scripts/a.sh # don\'t\n'],
  ['make test', 'Makefile', 'DIR := $(CURDIR)/scripts\nS = sh\nS += $(DIR)/a.sh\ntest: ; $(S)\n'],
  [
    'make test',
    'Makefile',
    'ifdef CI\nS = a\nelse\nS = none\nendif\ntest:\nifdef CI\n\t$(Q)sh scripts/$(S).sh\nendif\n',
  ],
  ['make test', 'Makefile', 'test: run-a\nrun-%: scripts/%.sh\n\tsh $<\n'],
  ['make test', 'Makefile', 'ALL = a\ntest: $(ALL)\n$(ALL):\n\tscripts/$@.sh\n'],
  ['make test', 'Makefile', 'define run\n\t@echo $(1)\n\t@sh scripts/$(1).sh\nendef\ntest:\n\t$(call run,a)\n'],
  ['make test', 'Makefile', 'test:\n\t$(foreach s,$(wildcard scripts/a*.sh),sh $(s);)\n'],
  ['make test', 'Makefile', 'V := $(shell echo $$(sh scripts/a.sh))\ntest:\n\ttrue\n'],
  ['make test', 'Makefile', 'TOP := $(shell git rev-parse --show-toplevel)\ntest:\n\tcd web\n\t$(TOP)/scripts/a.sh\n'],
  ['make test', 'Makefile', ".ONESHELL:\ntest:\n\tcat <<EOF\n\tit's\n\tEOF\n\tcd scripts\n\t./a.sh\n"],
  ['make -j 4 test S=a', 'Makefile', 'S ?= release\ntest:\n\tfor s in $(S); do sh scripts/$$s.sh; done\n'],
  ['just test', 'justfile', 'dir := "scripts"\n[private]\n@test *args: (run "a")\nrun name:\n  sh {{dir / name}}.sh\n'],
  [
    'just t',
    'justfile',
    "alias t := test\ntest name='a':\n  #!/bin/bash\n  cat <<E\n  it's\n  E\n  cd scripts\n  ./{{name}}.sh\n",
  ],
  [
    'npm test',
    'package.json',
    JSON.stringify({ scripts: { test: 'echo "a \\" b" && npm run sh -- scripts/a.sh', sh: 'sh' } }),
  ],
  [
    'cd src && node --run test',
    'package.json',
    JSON.stringify({ scripts: { test: '$npm_execpath run a', a: 'scripts/a.sh' } }),
  ],
  ['composer test', 'composer.json', JSON.stringify({ scripts: { test: ['phpunit', '@a'], a: 'scripts/a.sh' } })],
  ['tox', 'tox.ini', '[testenv]\ncommands = bash {toxinidir}/scripts/a.sh calc.py\n'],
  ['task test', 'Taskfile.yml', 'tasks:\n  test:\n    cmds: [./scripts/a.sh]\n'],
])('`%s` is followed through the %s %j', async (check, path, text) => {
  const what = await protectionWith({ [path]: text }, check);
  expect(protectedOf(what, ['scripts/a.sh', 'scripts/release.sh', ...ORDINARY])).toEqual(['scripts/a.sh']);
});
