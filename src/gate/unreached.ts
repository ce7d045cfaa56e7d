import { posix } from 'node:path';
import type { Base } from '../boundary/base.js';
import { readManifest } from '../boundary/manifests.js';
import { isFixture } from '../boundary/places.js';
import { isTestFile } from '../boundary/test-files.js';
import { isInToolingFolder, spawns } from '../boundary/tooling.js';
import { shellWord } from '../domain/shell-word.js';
import type { Call } from '../shell/call.js';
import { absolute, inRepository, resolve } from '../shell/locate.js';
import { runsOf } from '../shell/recipes.js';
import { Scope } from '../shell/scope.js';
import { type Use, usesOf } from '../shell/uses.js';
import { GAPS, ROOT } from '../shell/values.js';
import { walk } from '../shell/walk.js';
import { isShellScript } from '../shell/words.js';
import { unwrap } from '../shell/wrappers.js';

/**
 * What a check may have left out when its tests failed, as `b` in `a && b`, also behind package scripts, make and
 * shell scripts. Nothing if those tests are its last command and run to their end.
 */
export async function unreachedIn(files: Base, command: string): Promise<string | undefined> {
  return unreached(await stepsOf({ files, depth: 0, caller: command }, command, Scope.start()));
}

interface ScriptCommand {
  /** As it is written. */
  text: string;
  /** With its variables filled in. */
  line: string;
  /** It runs more than its text shows, and may stop at the first failure. */
  opaque: boolean;
}

interface Place {
  files: Base;
  depth: number;
  /** The command that led here. */
  caller: string;
}

const DEEPEST = 8;

// These decide nothing about the code: the shell's own words, housekeeping, and what a runner is piped into.
const IDLE =
  /^(true|false|:|\[|test|exit|return|break|continue|shift|read|set|shopt|export|local|declare|readonly|unset|trap|wait|echo|printf|cd|pushd|popd|rm|mkdir|cp|mv|sleep|tee|cat|tail|head|faucet|tap-\S+)$/;
const ASKS = /^(dirname|basename|pwd|realpath|readlink|mktemp|nproc|uname|date|which|command -[vV]|git rev-parse)( |$)/;
const NO_TESTS =
  /^((node|tsx|python[\d.]*( -m)?|go|cargo) )?(?!\S*(test|spec))\S*(lint|tsc|type-?check|mypy|pyright|ruff|flake8|black|isort|shellcheck|clippy|vet|fmt|format|prettier|biome|build|compile|babel|webpack|rollup|gen|clean|rimraf)/;
const PREPARES =
  /^(\.|source|standard|xo|node (--check|-c)|(npm|pnpm|yarn|bun|pip3?|uv|poetry) (ci|install|sync))( |$)/;
const STOPS_EARLY =
  /--bail\b|-failfast\b|\bmocha\b.* -b\b|^cargo (test|nextest)(?!.*--no-fail-fast)|(^|-m )(tox|nox|rake|mvn|gradle|npm-run-all|run-[sp])\b/;
const TAP_PLAN = /["'`\s]1\.\.[$%\d"'`]/;
const GOES_ON = /^npm .*--workspaces|--no-bail|--continue/;

function unreached(commands: ScriptCommand[]): string | undefined {
  const first = commands.findIndex(({ line }) => !NO_TESTS.test(line) && !PREPARES.test(line));
  const [tests, next] = commands.slice(Math.max(0, first));
  const quoted = ({ text }: ScriptCommand): string => {
    const shown = text.replace(GAPS, '…').replaceAll(`${ROOT}/`, '').slice(0, 200);
    return shown === '…' ? 'a command that it works out as it runs' : `\`${shown}\``;
  };
  if (next) return quoted(next);
  return tests?.opaque ? `the rest of ${quoted(tests)}` : undefined;
}

const opaque = (text: string): ScriptCommand[] => [{ text, line: text, opaque: true }];

async function stepsOf(place: Place, script: string, scope: Scope, sourced = false): Promise<ScriptCommand[]> {
  if (place.depth > DEEPEST) return opaque(place.caller);
  const commands: ScriptCommand[] = [];
  for (const event of walk(script, scope, { sourced })) {
    if ('unread' in event) return [...commands, ...opaque(place.caller)];
    const ways: ScriptCommand[][] = [];
    for (const call of event.calls) if (!call.scope.deferred) ways.push(await stepsOfCall(place, call));
    commands.push(...worstOf(ways));
  }
  return commands;
}

/** Of the ways in which one command may run, one that hides the most. */
const worstOf = (ways: ScriptCommand[][]): ScriptCommand[] =>
  ways.find(unreached) ?? ways.find((commands) => commands.length > 0) ?? [];

async function stepsOfCall(outer: Place, call: Call): Promise<ScriptCommand[]> {
  const { words } = unwrap(call.words);
  const line = words.join(' ');
  const written = unwrap(call.written).words;
  const text = written[0]?.includes('$') ? line : written.join(' ');
  if (IDLE.test(words[0] ?? ':') || ASKS.test(line)) return [];
  const place = { ...outer, depth: outer.depth + 1, caller: text };
  const inner: ScriptCommand[] = [];
  if (!STOPS_EARLY.test(line)) for (const use of usesOf(call)) inner.push(...(await follow(place, use, call)));
  const commands = inner.length > 0 ? inner : [{ text, line, opaque: STOPS_EARLY.test(line) }];
  // A loop's next round comes after this one.
  return call.scope.looping ? [...commands, ...commands.slice(0, 1)] : commands;
}

async function follow(place: Place, use: Use, call: Call): Promise<ScriptCommand[]> {
  const { files, caller } = place;
  const { scope } = call;
  if (use.kind === 'computed') return opaque(caller);
  if (use.kind === 'shell') return stepsOf(place, use.text, scope.spawn(use));
  if (use.kind === 'package') return packageSteps(place, use, call);
  if (use.kind === 'make') {
    const commands: ScriptCommand[] = [];
    for (const { folder, scripts, env, unread } of await runsOf(files, use)) {
      for (const choices of scripts) {
        const ways: ScriptCommand[][] = [];
        for (const text of choices) ways.push(await stepsOf(place, text, scope.spawn({ cwd: absolute(folder), env })));
        commands.push(...worstOf(ways));
      }
      if (unread) commands.push(...opaque(caller));
    }
    return commands.length > 0 ? commands : opaque(caller);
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

async function packageSteps(place: Place, use: Use & { kind: 'package' }, call: Call): Promise<ScriptCommand[]> {
  const stepsIn = async (manifest: string): Promise<ScriptCommand[]> => {
    const { scripts } = await readManifest(place.files, manifest);
    const name = use.names.find((each) => scripts[each]);
    if (!name) return [];
    const lines = [
      scripts[`pre${name}`],
      [scripts[name], ...use.args.map(shellWord)].join(' '),
      scripts[`post${name}`],
    ];
    const commands: ScriptCommand[] = [];
    for (const text of lines)
      if (text)
        commands.push(
          ...(await stepsOf(place, text, call.scope.spawn({ cwd: absolute(posix.dirname(manifest)), env: use.env }))),
        );
    return commands;
  };
  if (!use.everywhere) return stepsIn(inRepository(resolve(use.cwd, `${use.folder}/${use.manifest}`))[0] ?? '');
  if (!GOES_ON.test(unwrap(call.words).words.join(' '))) return opaque(place.caller);
  // Each member runs whatever the others do, but may stop within itself.
  const members = [...place.files.files.keys()].filter((path) => path.endsWith(`/${use.manifest}`) && !isFixture(path));
  await place.files.load(members);
  for (const member of members) {
    const commands = await stepsIn(member);
    if (unreached(commands)) return commands;
  }
  return [];
}
