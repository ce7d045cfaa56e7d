import { posix } from 'node:path';
import type { Base } from '../boundary/base.js';
import { type Use, usesOf } from '../boundary/invocation.js';
import { recipesOf } from '../boundary/make.js';
import { readManifest } from '../boundary/manifests.js';
import { isFixture } from '../boundary/places.js';
import { commandsOf, isShellScript, unwrap } from '../boundary/shell.js';
import { isInToolingFolder } from '../boundary/tooling.js';
import { isTestFile } from './test-files.js';

/**
 * What a check may have left out when its tests failed, as `b` in `a && b`, also behind package scripts, make and
 * shell scripts. Nothing if those tests are its last step and run to their end.
 */
export async function unreachedIn(files: Base, command: string): Promise<string | undefined> {
  return unreached(await stepsOf({ files, cwd: '.', depth: 0 }, command));
}

interface Step {
  text: string;
  /** It runs more than its text shows, and may stop at the first failure. */
  opaque: boolean;
}

interface Place {
  files: Base;
  cwd: string;
  depth: number;
}

const DEEPEST = 8;

// These decide nothing about the code: the shell's own words, housekeeping, and what a runner is piped into.
const IDLE =
  /^(\}|fi|done|esac|true|false|:|\[+|test|exit|set|export|unset|trap|echo|printf|cd|pushd|popd|rm|mkdir|cp|mv|sleep|tee|cat|tail|head|faucet|tap-\S+|\S+\(\))$/;
const NO_TESTS =
  /^((node|tsx|python[\d.]*( -m)?|go|cargo) )?(?!\S*(test|spec))\S*(lint|tsc|type-?check|mypy|pyright|ruff|flake8|black|isort|shellcheck|clippy|vet|fmt|format|prettier|biome|build|compile|babel|webpack|rollup|gen|clean|rimraf)/;
const PREPARES =
  /^(\.|source|standard|xo|node (--check|-c)|(npm|pnpm|yarn|bun|pip3?|uv|poetry) (ci|install|sync))( |$)/;
const STOPS_EARLY =
  /--bail\b|-failfast\b|\bmocha\b.* -b\b|^cargo (test|nextest)(?!.*--no-fail-fast)|(^|-m )(tox|nox|rake|mvn|gradle|npm-run-all|run-[sp])\b/;
const TAP_PLAN = /["'`\s]1\.\.[$%\d"'`]/;
const SPAWNS = /\b(child_process|execa|zx|shelljs|subprocess|Bun\.(spawn|\$)|Deno\.Command|os\/exec)|\bsystem\(/;
const GOES_ON = /^npm .*--workspaces|--no-bail|--continue/;

function unreached(steps: Step[]): string | undefined {
  const first = steps.findIndex(({ text }) => !NO_TESTS.test(text) && !PREPARES.test(text));
  const [tests, next] = steps.slice(Math.max(0, first));
  if (next) return `\`${next.text.slice(0, 200)}\``;
  return tests?.opaque ? `the rest of \`${tests.text.slice(0, 200)}\`` : undefined;
}

async function stepsOf(start: Place, script: string): Promise<Step[]> {
  const place = { ...start, depth: start.depth + 1 };
  const steps: Step[] = [];
  for (const words of commandsOf(script)) {
    const own = unwrap(words);
    const text = own.join(' ');
    const uses = usesOf(words);
    for (const use of uses) if (use.kind === 'cd') place.cwd = within(place, use.folder);
    if (IDLE.test(own[0] ?? ':')) continue;
    const inner: Step[] = [];
    if (!STOPS_EARLY.test(text)) for (const use of uses) inner.push(...(await follow(place, use, text)));
    steps.push(...(inner.length > 0 ? inner : [{ text, opaque: STOPS_EARLY.test(text) }]));
  }
  return steps;
}

async function follow(place: Place, use: Use, text: string): Promise<Step[]> {
  const { files } = place;
  if (place.depth > DEEPEST) return [{ text, opaque: true }];
  if (use.kind === 'shell') return stepsOf(place, use.text);
  if (use.kind === 'package') return packageSteps(place, use, text);
  if (use.kind === 'make') {
    const inside = { ...place, cwd: within(place, use.folder) };
    const makefile = (await Promise.all(use.files.map((name) => files.text(within(inside, name))))).join('\n');
    const steps = await stepsOf(inside, recipesOf(makefile, use.goals).join('\n'));
    return steps.length > 0 ? steps : [{ text, opaque: true }];
  }
  if (use.kind !== 'script') return [];
  const path = within(place, use.path);
  const source = await files.text(path);
  // A script that prints TAP is the runner itself, and its plan shows whether it ran to its end.
  if (TAP_PLAN.test(source)) return [];
  if (use.shell || isShellScript(path, source)) return source ? stepsOf(place, source) : [{ text, opaque: true }];
  return SPAWNS.test(source) && (isInToolingFolder(path) || !isTestFile(path)) ? [{ text, opaque: true }] : [];
}

async function packageSteps(place: Place, use: Use & { kind: 'package' }, text: string): Promise<Step[]> {
  const stepsIn = async (manifest: string): Promise<Step[]> => {
    const { scripts } = await readManifest(place.files, manifest);
    const name = use.names.find((each) => scripts[each]);
    if (!name) return [];
    const passedOn = text.split(' -- ')[1] ?? '';
    const lines = [scripts[`pre${name}`], `${scripts[name]} ${passedOn}`, scripts[`post${name}`]];
    return stepsOf({ ...place, cwd: posix.dirname(manifest) }, lines.join('\n'));
  };
  if (!use.everywhere) return stepsIn(within(place, posix.join(use.folder, use.manifest)));
  if (!GOES_ON.test(text)) return [{ text, opaque: true }];
  // Each member runs whatever the others do, but may stop within itself.
  const members = [...place.files.files.keys()].filter((path) => path.endsWith(`/${use.manifest}`) && !isFixture(path));
  await place.files.load(members);
  for (const member of members) {
    const steps = await stepsIn(member);
    if (unreached(steps)) return steps;
  }
  return [];
}

// A leading variable is most often the repository's root.
const within = ({ cwd }: Place, path: string): string =>
  /^\$\w+/.test(path) ? posix.join('.', path.replace(/^\$\w+(\/\.\.)*/, '')) : posix.join(cwd, path);
