import type { Base } from '../../boundary/base.js';
import type { Part, ProjectCheck } from '../../domain/evidence.js';
import { isEndless, rewritesFiles } from '../ecosystems/package-scripts.js';
import type { FoundPart } from '../parts.js';
import { type Candidate, candidatesOf, stepsOf } from './candidates.js';
import { firstLine, unfitProgramIn } from './commands.js';
import { looksLikeCheck, scriptName } from './purpose.js';
import type { Ci } from './read.js';
import { type Work, workOf } from './work.js';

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
const REPEATS = 'it runs the tests once more';

/** The known checks, then those of CI's commands that check something else: to be tried here, or left to CI and why. */
export async function withCiChecks(ci: Ci, known: Known): Promise<{ checks: ProjectCheck[]; parts: Part[] }> {
  const list = new CheckList(known);
  await list.addKnown();
  for (const candidate of await candidatesOf(ci, known.files, known.parts))
    for (const step of await list.stepsToConsider(candidate)) await list.consider(step);
  return { checks: list.checks, parts: [...list.parts.values()] };
}

interface Suite {
  check: ProjectCheck;
  work: Work[];
}

class CheckList {
  readonly checks: ProjectCheck[] = [];
  /** The parts whose tests only CI knows how to run. */
  readonly parts = new Map<string, Part>();
  private readonly suites: Suite[] = [];
  /** All that the checks so far come to run. */
  private readonly done: Work[] = [];
  private readonly named = new Set<string>();
  private readonly triedTools: string[] = [];
  private readonly obstructed: string[] = [];

  constructor(private readonly known: Known) {}

  async addKnown(): Promise<void> {
    const { files, checks, prepare } = this.known;
    for (const check of structuredClone(checks)) {
      const work = await workOf(files, [check.run]);
      this.checks.push(check);
      this.done.push(...work);
      if (check.kind === 'tests') this.suites.push({ check, work });
    }
    this.done.push(...(await workOf(files, prepare)));
  }

  /** A script stays whole, since its steps may need each other, unless some of them run already or cannot run here. */
  async stepsToConsider(candidate: Candidate): Promise<Candidate[]> {
    if (candidate.obstacle) return [candidate];
    const work = await workOf(this.known.files, [candidate.run]);
    const fresh = this.freshIn(work);
    const isMixed = fresh.length > 0 && (fresh.length < work.length || whyUnfit(work));
    return isMixed ? stepsOf(this.known.files, candidate) : [candidate];
  }

  async consider(candidate: Candidate): Promise<void> {
    const { run, words, part, obstacle } = candidate;
    if (this.checks.some((check) => check.run === run || check.instead?.some((way) => way.join('\n') === run))) return;
    const work = await workOf(this.known.files, [run]);
    const fresh = this.freshIn(work);
    const suite = this.suites.find(({ check }) => check.part === part?.name);
    if (suite && !obstacle && fresh.length === 0) learnFrom(suite, run, work);
    if (suite && work.every(({ line }) => ONLY_TESTS.test(line))) return;
    const identity = fresh.map(spelledOneWay).join('\n');
    if (fresh.length === 0 || this.named.has(identity)) return;
    this.named.add(identity);
    if (obstacle && this.isNamedEnough(candidate)) return;

    const tool = work.length === 1 ? String(work[0]?.tool) : `${part?.folder} ${words.join(' ')}`;
    const repetition = suite && !obstacle ? whyRepetition(words, work, suite) : undefined;
    if (suite && repetition === REPEATS && !whyUnfit(work)) addStandIn(suite.check, run);
    const why = obstacle ?? repetition ?? whyNotTried(candidate, work, this.known) ?? this.whyTooMany(tool);
    if (!why) {
      this.triedTools.push(tool);
      this.done.push(...work);
    }
    const isPartsOnlyTests = part && !suite && RUNS_TESTS.test(words.join(' '));
    if (isPartsOnlyTests) this.parts.set(part.name, part);
    this.checks.push({
      run: why ? firstLine(run) : run,
      kind: 'ci',
      ...(part && (suite || isPartsOnlyTests) && { part: part.name }),
      ...(why && { where: 'ci', why }),
    });
  }

  private freshIn(work: Work[]): Work[] {
    return work.filter(({ key }) => !this.done.some((each) => each.key === key) && !isImplied(key, this.done));
  }

  /** A matrix gives one command many sets of options. */
  private isNamedEnough({ run, words, part, obstacle }: Candidate): boolean {
    const command = `${part?.folder} ${words.join(' ').replace(/ -.*/s, '') || run} ${obstacle}`;
    this.obstructed.push(command);
    return countOf(this.obstructed, command) > MAX_PER_TOOL;
  }

  private whyTooMany(tool: string): string | undefined {
    if (countOf(this.triedTools, tool) >= MAX_PER_TOOL) return 'it runs the same program once more, with other options';
    return this.triedTools.length >= MAX_TRIED ? `only ${MAX_TRIED} of CI's commands are tried` : undefined;
  }
}

const countOf = (all: string[], one: string): number => all.filter((each) => each === one).length;

/** A matrix gives a whole build many spellings. */
const spelledOneWay = ({ key, line }: Work): string =>
  WHOLE_BUILD.test(line) ? line.replace(/ (-\S*|\S*[=\d]\S*)/g, '') : key;

/** Why a command adds nothing to the tests that run already, if it is the project's usual name for them. */
function whyRepetition(words: string[], work: Work[], suite: Suite): string | undefined {
  const name = scriptName(words);
  const line = words.join(' ');
  const measures = /^cov(er(age)?)?(:|$)/.test(name) || /^cargo (llvm-cov|tarpaulin)\b/.test(line);
  const hasSameRunner = work.some(({ tool }) => tool === suite.work.at(-1)?.tool);
  if (hasSameRunner && (measures || /^(tests?|spec)$/.test(name))) return REPEATS;
  if (line === 'rake') return 'it is likely to run the tests once more';
  return measures ? 'it measures coverage' : undefined;
}

function addStandIn(suite: ProjectCheck, run: string): void {
  const others = suite.instead ?? [];
  if (others.length < MAX_STAND_INS) suite.instead = [...others, [run]];
}

const isWholeBuild = (work: Work[]): boolean => work.some(({ line }) => WHOLE_BUILD.test(line));

function isImplied(key: string, done: Work[]): boolean {
  const [, place, cargo, go] = IMPLIED.exec(key) ?? [];
  return place !== undefined && done.some(({ tool }) => tool === `${place} ${cargo ?? go} test`);
}

/** Of a command of CI's that runs the same tests, the stricter option is taken over, and its variables are tried if ours fail. */
function learnFrom({ check: suite, work: ours }: Suite, run: string, work: Work[]): void {
  // One step of the suite, such as its type check, may pass where the tests fail.
  if (!ours.every(({ key }) => work.some((each) => each.key === key))) return;
  const option = STRICTER.exec(work.map(({ line }) => line).join(' '))?.[1];
  if (option && !STRICTER.test(suite.run) && /\b(cargo|go) test\b/.test(suite.run)) {
    suite.instead = [[suite.run], ...(suite.instead ?? [])];
    suite.run = suite.run.replace(/\b(cargo|go) test\b/, `$& ${option}`);
  } else if (/(^| )[A-Z_]+=/.test(run)) addStandIn(suite, run);
}

function whyUnfit(work: Work[]): string | undefined {
  const lines = work.map(({ line }) => line);
  if (lines.some((line) => rewritesFiles(line.split(' ')))) return 'it rewrites files';
  if (lines.some((line) => isEndless(line.split(' ')))) return 'it does not end by itself';
  return unfitProgramIn(lines);
}

function whyNotTried(
  { run, words, isUnknown }: Candidate,
  work: Work[],
  { closed, sandboxed, checks }: Known,
): string | undefined {
  const unfit = closed ?? whyUnfit(work);
  if (unfit) return unfit;
  if ((isWholeBuild(work) || /\bhatch run /.test(run)) && checks.some(({ kind }) => kind === 'tests'))
    return 'it installs or builds the whole project again';
  if (isUnknown) return 'it may be no check';
  return sandboxed || looksLikeCheck(words.join(' ')) ? undefined : 'the sandbox is off, and it may be no check';
}
