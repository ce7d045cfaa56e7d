import { posix } from 'node:path';
import type { Base } from '../boundary/base.js';
import { isTestFile } from '../boundary/test-files.js';
import { isSourceOf, type Part } from '../domain/evidence.js';
import { shellWord } from '../domain/shell-word.js';
import type { Env } from '../home/paths.js';
import { findProgram } from '../home/tools.js';
import { IS_INSTALL } from './ci/commands.js';
import type { CiCommand } from './ci/job.js';
import type { Ci } from './ci/read.js';
import { cargo } from './ecosystems/cargo.js';
import { type Ecosystem, type Folder, type Found, inFolder } from './ecosystems/ecosystem.js';
import { go } from './ecosystems/go.js';
import { gradle } from './ecosystems/gradle.js';
import { maven } from './ecosystems/maven.js';
import { node } from './ecosystems/node.js';
import { preCommit } from './ecosystems/pre-commit.js';
import { python } from './ecosystems/python.js';
import { just, make } from './ecosystems/recipes.js';
import { ruby } from './ecosystems/ruby.js';

/** One ecosystem's project in one folder. The commands in `found` run from the repository's root. */
export interface FoundPart {
  part: Part;
  ecosystem: Ecosystem;
  found: Found;
}

const ECOSYSTEMS = [node, python, cargo, go, gradle, maven, ruby];
const MAX_DEPTH = 3;
/** Far more than anyone would install and test for each task. */
const MAX_FOLDERS = 200;

/** Projects in these are no part of the product. */
const ASIDE =
  /(^|\/)([._][^/]*|docs?|documentation|website|site|(code)?[-_]?(examples?|samples?|demos?)|playgrounds?|sandbox(es)?|templates?|fixtures?|bench(es|marks?)?|fuzz|vendor|third[-_]party|node_modules|contrib|scripts?|tools?|hack)(\/|$)/i;

/** The projects at the root, and those with tests in the folders below that no project above them serves. */
export async function findParts(files: Base, ci: Ci, env: Env): Promise<FoundPart[]> {
  const paths = [...files.files.keys()];
  const marked = (ecosystem: Ecosystem): string[] => {
    const folders = paths
      .filter((path) => ecosystem.marks.test(posix.basename(path)))
      .map((path) => posix.dirname(path));
    return [...new Set(folders)]
      .filter((folder) => folder === '.' || mayHoldProject(folder))
      .sort((a, b) => a.length - b.length);
  };
  const parts: FoundPart[] = [];
  const add = async (ecosystem: Ecosystem, path: string): Promise<void> => {
    const above = parts.filter((each) => each.ecosystem === ecosystem && each.found.coversBelow);
    if (above.some(({ part }) => part.folder === '.' || path.startsWith(`${part.folder}/`))) return;
    const isGradles = parts.some((each) => each.ecosystem === gradle && each.part.folder === path);
    if (ecosystem === maven && isGradles) return;
    const folder = openFolder(files, paths, path, ci, env);
    const found = await ecosystem.read(folder);
    if (!found) return;
    const hasTests = found.tests && (ecosystem === cargo || folder.paths.some(isTestFile));
    if (path === '.' || hasTests) parts.push(partOf(ecosystem, path, found));
  };
  for (const ecosystem of ECOSYSTEMS)
    for (const path of marked(ecosystem).slice(0, MAX_FOLDERS)) await add(ecosystem, path);
  for (const ecosystem of [make, just]) {
    const isTested = parts.some(({ part, found }) => part.folder === '.' && found.tests);
    if (!isTested && marked(ecosystem).includes('.')) await add(ecosystem, '.');
  }
  if (marked(preCommit).includes('.')) await add(preCommit, '.');
  markMain(parts, paths);
  return parts.toSorted((a, b) => Number(a.part.folder !== '.') - Number(b.part.folder !== '.'));
}

const mayHoldProject = (folder: string): boolean =>
  folder.split('/').length <= MAX_DEPTH && !ASIDE.test(folder) && !isTestFile(`${folder}/`);

function openFolder(files: Base, all: string[], path: string, ci: Ci, env: Env): Folder {
  const prefix = path === '.' ? '' : `${path}/`;
  // An install is no check, but it tells how to set up.
  const runsHere = ({ folder, obstacle }: CiCommand): boolean =>
    folder === path && (!obstacle || obstacle === IS_INSTALL);
  const jobs = ci.jobs.map((commands) => commands.filter(runsHere));
  return {
    paths: all.filter((each) => each.startsWith(prefix)).map((each) => each.slice(prefix.length)),
    has: (name) => files.files.has(prefix + name),
    executable: (name) => files.files.get(prefix + name)?.mode === '100755',
    text: (name) => files.text(prefix + name),
    installed: async (program) => (await findProgram(program, env)) !== undefined,
    ci: jobs.filter((commands) => commands.length > 0),
  };
}

function partOf(ecosystem: Ecosystem, folder: string, own: Found): FoundPart {
  const there = (commands: string[] = []): string[] => commands.map((command) => inFolder(folder, command));
  const found: Found = {
    ...own,
    setup: there(own.setup),
    prepare: there(own.prepare),
    format: own.format?.map((command) => (folder === '.' ? command : onFilesIn(folder, command))),
    linters: there(own.linters),
    tests: own.tests && inFolder(folder, own.tests),
    instead: own.instead?.map(there),
    unread: own.unread?.map((name) => posix.join(folder, name)),
  };
  const { otherwise } = own;
  const part: Part = {
    name: folder === '.' ? ecosystem.name : `${ecosystem.name} in ${folder}/`,
    folder,
    endings: ecosystem.endings,
    commands: [found.setup, found.prepare, found.format].flatMap((commands) => commands ?? []),
    otherwise: otherwise && {
      setup: there(otherwise.setup),
      tests: otherwise.tests && inFolder(folder, otherwise.tests),
    },
  };
  return { ecosystem, found, part };
}

/** A formatter of a folder's, which is given only the touched files in that folder. */
function onFilesIn(folder: string, command: string): string {
  const prefix = shellWord(`./${folder}/`);
  const narrow = `for file; do shift; case $file in ${prefix}*) set -- "$@" "./\${file#${prefix}}";; esac; done`;
  return `${narrow}; if [ $# -gt 0 ]; then ${inFolder(folder, command)}; fi`;
}

/** A night cannot do without the part that holds most of the source. A Makefile's tests may be for any of it. */
function markMain(parts: FoundPart[], paths: string[]): void {
  const all = parts.map(({ part }) => part);
  const owners = paths.flatMap(
    (path) => all.findLast((part) => part.endings.length > 0 && isSourceOf(part, path)) ?? [],
  );
  for (const { part, ecosystem } of parts) {
    const holdsMost = owners.filter((owner) => owner === part).length > owners.length / 2;
    if (holdsMost || ecosystem === make || ecosystem === just) part.main = true;
  }
}
