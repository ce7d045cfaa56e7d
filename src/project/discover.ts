import { type Base, openBase } from '../boundary/base.js';
import { reachOf } from '../boundary/scripts.js';
import type { Project, ProjectCheck } from '../domain/evidence.js';
import type { Profile } from '../home/profile.js';
import { withCiChecks } from './ci/checks.js';
import { readCiFiles } from './ci/read.js';
import { workOf } from './ci/work.js';
import { PRE_COMMIT, preCommit } from './ecosystems/pre-commit.js';
import { type FoundPart, findParts } from './parts.js';

const MAX_PARTS = 16;

/** The project's commands: each list as the settings have it, or else as the files of `commit` suggest. */
export async function discoverProject(profile: Profile, commit: string): Promise<Project> {
  const { settings } = profile;
  const files = await openBase(profile, commit);
  const ci = await readCiFiles(files);
  const all = await findParts(files, ci, profile.env);
  const given = settings.checks ?? verifyScript(files);
  const used = given ? await partsFor(files, all, given) : all.slice(0, MAX_PARTS);
  const listOf = (key: 'setup' | 'prepare' | 'format'): string[] =>
    settings[key] ?? used.flatMap(({ found }) => found[key] ?? []);
  const [setup, prepare, format] = [listOf('setup'), listOf('prepare'), listOf('format')];
  const { checks, parts: others } = await withCiChecks(ci, {
    files,
    parts: all,
    checks: given ?? (await checksOf(files, all)),
    prepare,
    closed: given && `it is not among the checks in ${settings.checks ? 'nightshift.yaml' : 'verify.sh'}`,
    sandboxed: settings.sandbox !== false,
  });
  const own = (given ? used : all).map(({ part }) => part);
  // What the user has set is theirs to mend, and is never left out.
  const parts = [...own, ...others.filter((part) => !given && !own.includes(part))].map((part) =>
    settings.setup
      ? { ...part, otherwise: undefined, commands: part.commands.filter((command) => !setup.includes(command)) }
      : part,
  );
  const unread = given ? [] : [...all.flatMap(({ found }) => found.unread ?? []), ...ci.unread];
  return {
    setup,
    prepare,
    format,
    checks,
    ...(parts.length > 0 && { parts }),
    ...(ci.jobs.length > 0 && { hasCi: true }),
    ...(unread.length > 0 && { unread }),
  };
}

/** A project's `verify.sh` is its whole word on what to check. */
function verifyScript({ files }: Base): ProjectCheck[] | undefined {
  const path = ['verify.sh', 'scripts/verify.sh'].find((each) => files.has(each));
  return path ? [{ run: files.get(path)?.mode === '100755' ? `./${path}` : `bash ${path}` }] : undefined;
}

/** The parts that checks of the user's own need installed. */
async function partsFor(files: Base, parts: FoundPart[], checks: ProjectCheck[]): Promise<FoundPart[]> {
  const commands = checks.filter(({ where }) => where !== 'ci').map(({ run }) => run);
  const { folders } = await reachOf(files, commands);
  return parts.filter(({ part, ecosystem }) =>
    ecosystem === preCommit
      ? commands.some((run) => run.includes('pre-commit run'))
      : part.folder === '.' || folders.has(part.folder),
  );
}

async function checksOf(files: Base, parts: FoundPart[]): Promise<ProjectCheck[]> {
  const checks: ProjectCheck[] = [];
  const hooks = parts.find(({ ecosystem }) => ecosystem === preCommit);
  if (hooks && !hooks.found.linters?.length)
    checks.push({ run: PRE_COMMIT, where: 'ci', why: 'pre-commit is not installed' });
  const atRoot = parts.flatMap(({ part, found }) => (part.folder === '.' && found.tests) || []);
  const served = new Set((await workOf(files, atRoot)).map(({ key }) => key));
  const ordered = parts.toSorted((a, b) => Number(b === hooks) - Number(a === hooks));
  for (const { part, found } of ordered) {
    const { linters = [], tests, instead = [] } = found;
    const own: ProjectCheck[] = linters.map((run) => ({ run, kind: 'linter' }));
    // The root's Makefile or script may run a folder's tests already.
    const isServed = tests && part.folder !== '.' && (await workOf(files, [tests])).every(({ key }) => served.has(key));
    if (tests && !isServed) own.push({ run: tests, kind: 'tests', ...(instead.length > 0 && { instead }) });
    const isBeyond = parts.findIndex((each) => each.part === part) >= MAX_PARTS;
    const beyond = isBeyond ? ({ where: 'ci', why: `only ${MAX_PARTS} projects are set up` } as const) : {};
    checks.push(...own.map((check) => ({ ...check, part: part.name, ...beyond })));
  }
  return checks;
}
