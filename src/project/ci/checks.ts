import { posix } from 'node:path';
import type { Base } from '../../boundary/base.js';
import { readManifest } from '../../boundary/manifests.js';
import type { Part, ProjectCheck } from '../../domain/evidence.js';
import { attempt, inFolder } from '../ecosystems/ecosystem.js';
import { isEndless, rewritesFiles } from '../ecosystems/package-scripts.js';
import type { FoundPart } from '../parts.js';
import { splitCommand } from '../split.js';
import { firstLine } from './commands.js';
import type { CiCommand } from './job.js';
import type { Ci } from './read.js';
import { type Work, workOf } from './work.js';

/** One of CI's commands, as it would run here. */
interface Candidate {
  run: string;
  part?: Part;
  obstacle?: string;
}

interface Known {
  files: Base;
  parts: FoundPart[];
  /** The checks that are set or discovered without CI. */
  checks: ProjectCheck[];
  /** The other commands that run for each commit. */
  prepare: string[];
  /** Why CI's commands may not be added, if they may not. */
  closed?: string;
  sandboxed: boolean;
}

const MAX_COMMANDS = 200;
const MAX_TRIED = 12;
const MAX_PER_TOOL = 2;
const MAX_STAND_INS = 3;

/** These install or build the whole project again. */
const WHOLE_BUILD = /^(tox|nox|hatch|mvn(?!.*:check\b)|gradle(?!.*[a-z]Check\b))( |$)/;
/** Those of them that do no more than run the tests. */
const ONLY_TESTS =
  /^(mvn( (-\S+|\S+=\S+|clean|compile|test))*|gradle( (-\S+|clean|test|assemble))*|tox( (r|run|-\S+|(py|\d)\S*))*|nox( (-\S+|\d\S*))* tests?\b.*)$/;
/** Running the tests shows that much. */
const IMPLIED = /^(\S+) (?:(cargo) (?:build|check)|(go) build)(?: \.\/\.\.\.)?$/;
const STRICTER = / (-race|--all-features)( |$)/;
const RUNS_TESTS = /test|spec|unit\b|\bprove\b|\b(tox|nox|rake|verify)\b/;
const LOOKS_LIKE_CHECK = /test|spec|lint|check|type|tsc|mypy|fmt|format|\bvet\b|clippy/;

/** The known checks, then those of CI's commands that check something else: to be tried here, or left to CI and why. */
export async function withCiChecks(ci: Ci, known: Known): Promise<{ checks: ProjectCheck[]; parts: Part[] }> {
  const { files } = known;
  const checks = known.checks.map((check) => ({ ...check }));
  const own = await Promise.all(checks.map(async (check) => ({ check, work: await workOf(files, [check.run]) })));
  const done = [...own.flatMap(({ work }) => work), ...(await workOf(files, known.prepare))];
  const named = new Set<string>();
  const tried: Work[][] = [];
  const parts = new Map<string, Part>();

  for (const { run, part, obstacle } of await candidatesOf(ci, known)) {
    if (checks.some((check) => check.run === run || check.instead?.some((commands) => commands.includes(run))))
      continue;
    const work = await workOf(files, [run]);
    const fresh = work.filter(({ key }) => !done.some((each) => each.key === key) && !isImplied(key, done));
    const suite = own.find(({ check }) => check.kind === 'tests' && check.part === part?.name);
    const lastKey = suite?.work.at(-1)?.key;
    if (suite && !obstacle && fresh.length === 0 && work.at(-1)?.key === lastKey) learnFrom(suite.check, run, work);
    if (suite && work.length > 0 && work.every(({ line }) => ONLY_TESTS.test(line))) continue;
    // A matrix gives a whole build many spellings.
    const identity = fresh
      .map(({ key, line }) => (WHOLE_BUILD.test(line) ? line.replace(/ (-\S*|\S*[=\d]\S*)/g, '') : key))
      .join('\n');
    if (fresh.length === 0 || named.has(identity)) continue;
    named.add(identity);
    const why = obstacle ?? whyNotTried(run, work, tried, known);
    if (!why) tried.push(work);
    if (!why) done.push(...work);
    const tests = part && !suite && RUNS_TESTS.test(run);
    if (tests) parts.set(part.name, part);
    checks.push({
      run: why ? firstLine(run) : run,
      kind: 'ci',
      ...(part && (suite || tests) && { part: part.name }),
      ...(why && { where: 'ci', why }),
    });
  }
  return { checks, parts: [...parts.values()] };
}

const isWholeBuild = (work: Work[]): boolean => work.some(({ line }) => WHOLE_BUILD.test(line));

function isImplied(key: string, done: Work[]): boolean {
  const [, place, cargo, go] = IMPLIED.exec(key) ?? [];
  return place !== undefined && done.some(({ tool }) => tool === `${place} ${cargo ?? go} test`);
}

/** For a command of CI's that runs the same tests. Its stricter option is taken over, and its variables are tried if ours fail. */
function learnFrom(suite: ProjectCheck, run: string, work: Work[]): void {
  const others = suite.instead ?? [];
  const option = STRICTER.exec(work.map(({ line }) => line).join(' '))?.[1];
  if (option && !STRICTER.test(suite.run) && /\b(cargo|go) test\b/.test(suite.run)) {
    suite.instead = [[suite.run], ...others];
    suite.run = suite.run.replace(/\b(cargo|go) test\b/, `$& ${option}`);
  } else if (/(^| )[A-Z_]+=/.test(run) && others.length < MAX_STAND_INS) suite.instead = [...others, [run]];
}

function whyNotTried(
  run: string,
  work: Work[],
  tried: Work[][],
  { closed, sandboxed, checks }: Known,
): string | undefined {
  const lines = work.map(({ line }) => line.split(' '));
  const sameTool = tried.filter((other) => other.length === 1 && work.length === 1 && other[0]?.tool === work[0]?.tool);
  if (closed) return closed;
  if (lines.some(rewritesFiles)) return 'it rewrites files';
  if (lines.some(isEndless)) return 'it does not end by itself';
  if (isWholeBuild(work) && checks.some(({ kind }) => kind === 'tests'))
    return 'it installs or builds the whole project again';
  if (!sandboxed && !LOOKS_LIKE_CHECK.test(run)) return 'the sandbox is off, and it may be no check';
  if (sameTool.length >= MAX_PER_TOOL) return 'it runs the same program once more, with other options';
  return tried.length >= MAX_TRIED ? `only ${MAX_TRIED} of CI's commands are tried` : undefined;
}

async function candidatesOf({ jobs }: Ci, { files, parts }: Known): Promise<Candidate[]> {
  const hasVariables = ({ text }: CiCommand): number => Number(/^\w+=/.test(text));
  // Of one command's spellings, the plainest stands for all.
  const all = jobs
    .flat()
    .filter(({ installs }) => !installs)
    .toSorted((a, b) => hasVariables(a) - hasVariables(b));
  const distinct = [
    ...new Map(
      all.map((command) => [JSON.stringify([command.folder, command.text, command.obstacle, command.inputs]), command]),
    ).values(),
  ];
  const candidates: Candidate[] = [];
  for (const command of distinct.slice(0, MAX_COMMANDS)) {
    const { folder, obstacle, outside } = command;
    const near = parts.filter(({ part }) => part.folder === folder);
    const owner = near.find(({ ecosystem }) => ecosystem.programs.test(command.words[0] ?? '')) ?? near[0];
    const part =
      owner?.part ?? (folder === '.' ? undefined : { name: `${folder}/`, folder, endings: [], commands: [] });
    const scripts = await scriptsNamed(files, command, near);
    if (outside && scripts.length === 0) candidates.push({ run: command.text, obstacle });
    const texts = outside ? scripts : (owner?.found.adapt?.(command) ?? [command.text]);
    for (const text of texts) {
      const whole = inFolder(folder, text);
      const runs = obstacle && !outside ? [whole] : await splitCommand(files, whole);
      candidates.push(...runs.map((run) => ({ run, part, obstacle: outside ? undefined : obstacle })));
    }
  }
  // What can run under one condition is not left to CI for another.
  return candidates.toSorted((a, b) => Number(Boolean(a.obstacle)) - Number(Boolean(b.obstacle)));
}

/** Another repository's workflow cannot be read, but it may be given the names of the package scripts to run. */
async function scriptsNamed(files: Base, { inputs = [], folder }: CiCommand, near: FoundPart[]): Promise<string[]> {
  const runScript = near.find(({ found }) => found.runScript)?.found.runScript;
  if (!runScript || inputs.length === 0) return [];
  const { scripts } = await readManifest(files, posix.join(folder, 'package.json'));
  const names = inputs.flatMap((input) => [attempt(() => JSON.parse(input)) ?? input].flat()).map(String);
  return names.filter((name) => Object.hasOwn(scripts, name)).map(runScript);
}
