import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Base } from '../../boundary/base.js';
import { readManifest } from '../../boundary/manifests.js';
import { isFixture } from '../../boundary/places.js';
import { isTestFile } from '../../boundary/test-files.js';
import { isInToolingFolder, spawns } from '../../boundary/tooling.js';
import { shellWord } from '../../domain/shell-word.js';
import type { Call } from '../../shell/call.js';
import { absolute, inRepository, resolve } from '../../shell/locate.js';
import { runsOf } from '../../shell/recipes.js';
import type { Scope } from '../../shell/scope.js';
import { scriptsByPattern, type Use, usesOf } from '../../shell/uses.js';
import { walk } from '../../shell/walk.js';
import { isShellScript } from '../../shell/words.js';
import { unwrap } from '../../shell/wrappers.js';
import { identify } from './identify.js';
import type { Invocation, Step } from './runner.js';
import { npmRunAll } from './workspaces.js';

export interface Place {
  files: Base;
  depth: number;
  /** The command that led here. */
  caller: string;
}

/** Appended to a command, it shows which step an appended option would reach. */
export const PROBE = '--nightshift-probe';

const DEEPEST = 8;

// These decide nothing about the code: the shell's own words, housekeeping, and what a runner is piped into.
const IDLE =
  /^(true|false|:|\[|test|exit|return|break|continue|shift|read|set|shopt|export|local|declare|readonly|unset|trap|wait|echo|printf|cd|pushd|popd|rm|mkdir|cp|mv|sleep|tee|cat|tail|head|faucet|tap-\S+)$/;
const ASKS = /^(dirname|basename|pwd|realpath|readlink|mktemp|nproc|uname|date|which|command -[vV]|git rev-parse)( |$)/;
const STOPS_EARLY = /--bail\b|-fail-?fast\b(?<!no-fail-fast)/;
const TAP_PLAN = /["'`\s]1\.\.[$%\d"'`]/;

const opaque = (text: string): Step[] => [{ text, line: text, opaque: true }];

export async function stepsOf(place: Place, script: string, scope: Scope, sourced = false): Promise<Step[]> {
  if (place.depth > DEEPEST) return opaque(place.caller);
  const steps: Step[] = [];
  for (const event of walk(script, scope, { sourced })) {
    if ('unread' in event) return [...steps, ...opaque(place.caller)];
    const ways: Step[][] = [];
    for (const call of event.calls) if (!call.scope.deferred) ways.push(await stepsOfCall(place, call));
    steps.push(...worstOf(ways));
  }
  return steps;
}

/** Of the ways in which one command may run, one that hides the most. */
const worstOf = (ways: Step[][]): Step[] => ways.find(firstUnreached) ?? ways.find((steps) => steps.length > 0) ?? [];

const NO_TESTS =
  /^((node|tsx|python[\d.]*( -m)?|go|cargo) )?(?!\S*(test|spec))\S*(lint|tsc|type-?check|mypy|pyright|ruff|flake8|black|isort|shellcheck|clippy|vet|fmt|format|prettier|biome|build|compile|babel|webpack|rollup|gen|clean|rimraf)/;
const PREPARES =
  /^(\.|source|standard|xo|node (--check|-c)|(npm|pnpm|yarn|bun|pip3?|uv|poetry) (ci|install|sync))( |$)/;
const NO_TEST_SCRIPTS = /^(?!.*(test|spec)).* (build|compile|lint|type-?check|clean)\b/;

export const mayRunTests = ({ line, scripts }: Step): boolean =>
  !NO_TESTS.test(line) && !PREPARES.test(line) && !(scripts && NO_TEST_SCRIPTS.test(line));

/** The first step that failing tests keep from running, or with `partly` from running to its end. */
export function firstUnreached(steps: Step[]): { step: Step; partly: boolean } | undefined {
  const [tests, next] = steps.slice(Math.max(0, steps.findIndex(mayRunTests)));
  if (next) return { step: next, partly: false };
  if (tests?.opaque) return { step: tests, partly: true };
  // Each script runs whatever the others do, but may stop within itself.
  return tests?.scripts?.map(firstUnreached).find(Boolean);
}

export async function stepsOfCall(outer: Place, probing: Call): Promise<Step[]> {
  const probed = probing.words.at(-1) === PROBE;
  const call = probed ? { ...probing, words: probing.words.slice(0, -1) } : probing;
  const { words, lead } = unwrap(call.words);
  const line = words.join(' ');
  const written = unwrap(call.written).words;
  const text = written[0]?.includes('$') ? line : written.join(' ');
  if (IDLE.test(words[0] ?? ':') || ASKS.test(line)) return [];
  const place = { ...outer, depth: outer.depth + 1, caller: text };
  const uses = usesOf(call);
  const cwd = uses[0]?.cwd ?? call.cwd;
  const folder = inRepository(cwd)[0] ?? '.';
  const found = identify((await programRunBy(place, words, folder)) ?? words);
  // These wrappers take an appended option for their own.
  const passesOn = probed && (lead.includes('--') || !lead.some((word) => /^(npm|dotenv|xargs|mise)$/.test(word)));
  const at = { words: call.words, folder: inRepository(call.cwd)[0] ?? '.' };
  const steps: Step[] = [];
  if (found) {
    const known = { runner: found.runner, invocation: { args: found.args, folder, files: place.files } };
    steps.push({
      text,
      line,
      call: at,
      ...(await runnerStep(place, known, call)),
      probed: passesOn ? outer.depth : undefined,
    });
  } else {
    for (const use of uses) steps.push(...(await follow(place, use, call, passesOn)));
    // The option may be for a program that is not followed.
    const stops = STOPS_EARLY.test(line) && !steps.some(({ known }) => known);
    if (stops || steps.length === 0) steps.splice(0, steps.length, { text, line, call: at, opaque: stops });
  }
  // A loop's next round comes after this one.
  return call.scope.looping ? [...steps, ...steps.slice(0, 1)] : steps;
}

/** `yarn jest` runs the program `jest`, unless a script has that name. */
async function programRunBy({ files }: Place, [manager = '', ...args]: string[], folder: string) {
  const words = args[0] === 'run' ? args.slice(1) : args;
  if (!/^(yarn|pnpm)$/.test(manager) || !identify(words)) return undefined;
  const { scripts } = await readManifest(files, posix.join(folder, 'package.json'));
  return scripts[words[0] ?? ''] ? undefined : words;
}

async function runnerStep(place: Place, known: NonNullable<Step['known']>, call: Call) {
  const { runner, invocation } = known;
  const stops = (await runner.stopsEarly?.(invocation)) ?? false;
  if (runner !== npmRunAll && !runner.workspace) return { known, opaque: stops };
  const scripts = await (runner.workspace ? memberScripts : listedScripts)(place, invocation, call);
  const unread = runner === npmRunAll && scripts.length === 0;
  const hides = scripts.some((steps) => runner.hidesFailureOf?.(steps, invocation));
  return { known, opaque: stops || unread || hides, scripts: scripts.filter((steps) => steps.some(mayRunTests)) };
}

async function listedScripts(place: Place, { args, folder }: Invocation, call: Call): Promise<Step[][]> {
  const manifest = posix.join(folder, 'package.json');
  const asPath = (name: string) => name.replaceAll(':', '/');
  const patterns = args.filter((arg) => /^[^-\s]/.test(arg)).map((arg) => asPath(arg.split(' ')[0] ?? ''));
  const names = Object.keys((await readManifest(place.files, manifest)).scripts);
  const scripts: Step[][] = [];
  for (const name of names.filter((each) => picomatch.isMatch(asPath(each), patterns)))
    scripts.push(await scriptSteps(place, call, { manifest, name }));
  return scripts;
}

async function memberScripts(place: Place, { args }: Invocation, call: Call): Promise<Step[][]> {
  const names = new Set(args.flatMap((arg) => arg.split(/[=,]/)).map((word) => (word === 't' ? 'test' : word)));
  const members = [...place.files.files.keys()].filter((path) => path.endsWith('/package.json') && !isFixture(path));
  await place.files.load(members);
  const scripts: Step[][] = [];
  for (const manifest of members)
    for (const name of Object.keys((await readManifest(place.files, manifest)).scripts))
      if (names.has(name)) scripts.push(await scriptSteps(place, call, { manifest, name }));
  return scripts;
}

async function follow(place: Place, use: Use, call: Call, probed: boolean): Promise<Step[]> {
  const { files, caller } = place;
  const { scope } = call;
  if (use.kind === 'computed') return opaque(caller);
  if (use.kind === 'shell') return stepsOf(place, use.text, scope.spawn(use));
  if (use.kind === 'package') return packageSteps(place, use, call, probed);
  if (use.kind === 'make') {
    const steps: Step[] = [];
    for (const { folder, scripts, env, unread } of await runsOf(files, use)) {
      for (const choices of scripts) {
        const ways: Step[][] = [];
        for (const text of choices) ways.push(await stepsOf(place, text, scope.spawn({ cwd: absolute(folder), env })));
        steps.push(...worstOf(ways));
      }
      if (unread) steps.push(...opaque(caller));
    }
    return steps.length > 0 ? steps : opaque(caller);
  }
  if (use.kind !== 'script') return [];
  const path = inRepository(resolve(use.cwd, use.path))[0] ?? '';
  const source = await files.text(path);
  // A script that prints TAP is the runner itself, and its plan shows whether it ran to its end.
  if (TAP_PLAN.test(source)) return [];
  if (!use.shell && !isShellScript(path, source))
    return spawns(path, source) && (isInToolingFolder(path) || !isTestFile(path)) ? opaque(caller) : [];
  if (!source) return use.sourced ? [] : opaque(caller);
  return stepsOf(place, source, use.sourced ? scope : scope.spawn({ ...use, script: absolute(path) }), use.sourced);
}

async function packageSteps(place: Place, use: Use & { kind: 'package' }, call: Call, probed: boolean) {
  if (use.everywhere) return opaque(place.caller);
  const manifest = inRepository(resolve(use.cwd, `${use.folder}/${use.manifest}`))[0] ?? '';
  const { scripts } = await readManifest(place.files, manifest);
  const several = use.names.flatMap((word) => scriptsByPattern(word, Object.keys(scripts)) ?? []);
  // The first of them to fail ends the others.
  if (several.length > 0) {
    const all = await Promise.all(several.map((name) => scriptSteps(place, call, { manifest, name })));
    return opaque(place.caller).map((step) => ({ ...step, scripts: all }));
  }
  const name = use.names.find((each) => scripts[each]);
  if (!name) return [];
  const [manager = '', ...words] = unwrap(call.words).words;
  const after = words.slice(words.findIndex((word) => word === name || word === 't') + 1);
  // npm passes on what follows `--`, and pnpm all that follows the name. Whether Yarn drops a `--` depends on its version.
  const passesAll = manager === 'pnpm' || (/^(yarn|bun)$/.test(manager) && !after.includes('--'));
  const reaches = probed && (passesAll || (manager === 'npm' && after.includes('--')));
  const args = [...(passesAll ? after : use.args), ...(reaches ? [PROBE] : [])];
  const steps = await scriptSteps(place, call, { manifest, name, args });
  return manager === 'pnpm' ? steps.map((step) => ({ ...step, behindPnpm: true })) : steps;
}

async function scriptSteps(
  place: Place,
  { scope, words }: Call,
  { manifest, name, args = [] }: { manifest: string; name: string; args?: string[] },
): Promise<Step[]> {
  const { scripts } = await readManifest(place.files, manifest);
  const spawn = { cwd: absolute(posix.dirname(manifest)), env: unwrap(words).env };
  const own = [scripts[name], ...args.map(shellWord)].join(' ');
  const steps: Step[] = [];
  for (const text of [scripts[`pre${name}`], own, scripts[`post${name}`]])
    if (text) steps.push(...(await stepsOf(place, text, scope.spawn(spawn))));
  return steps;
}
