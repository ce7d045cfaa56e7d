import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { decisionSchema } from '../domain/answers.js';
import type { Inspection, Project, Violation } from '../domain/evidence.js';
import { DEPENDENCIES, pathsIn } from '../domain/leave.js';
import { changesBetween } from '../git/diff.js';
import type { Profile } from '../home/profile.js';
import { createFinder } from '../secrets/find.js';
import { createGivenFinder } from '../secrets/given.js';
import { knownSecrets } from '../secrets/known.js';
import { createRedactor } from '../secrets/redact.js';
import { openBase } from './base.js';
import { type Content, readContents, tooLarge } from './contents.js';
import { decisionsOf } from './decisions.js';
import { type DependencyChanges, judgeDependencies } from './dependencies.js';
import { leaks } from './leaks.js';
import { linksAfter } from './links.js';
import { withPatch } from './patch.js';
import { badSymlinks, forbiddenChanges, taskFilePaths } from './paths.js';
import { isFixture, show } from './places.js';
import { protectionOf } from './protection.js';
import { editedTestFiles } from './test-edits.js';

export interface Candidate {
  base: string;
  head: string;
  /** The message that its commit will have. */
  message: string;
  project: Project;
  /** The task's done-check. */
  command?: string;
  taskFiles: string[];
  /** What the user lets this task change. */
  leave?: string[];
}

const MAX_FILES = 10_000;
const MAX_OF_A_KIND = 50;

/** Applies the boundary rules to the diff from `base` to `head`. It reads git objects, never a worktree. */
export async function inspect(profile: Profile, candidate: Candidate): Promise<Inspection> {
  const [changes, base] = await Promise.all([
    changesBetween(profile, candidate.base, candidate.head),
    openBase(profile, candidate.base),
  ]);
  if (changes.length > MAX_FILES) {
    const violation = tooLarge('.', `The diff changes ${changes.length} files`, `${MAX_FILES}`);
    return { violations: [violation], decisions: [], editedTests: [] };
  }
  const { leave = [] } = candidate;
  const allowed = [profile.settings.boundary.allow, pathsIn(leave)];
  const [protection, links, { contents, oversized }] = await Promise.all([
    protectionOf(base, candidate.project, candidate.command, allowed, profile.settings.env),
    linksAfter(profile, base.links, changes),
    readContents(profile, base.files, changes),
  ]);
  const known = knownSecrets(profile);
  const find = createFinder(known, createGivenFinder(profile));
  const diff = { ...candidate, files: base.files, changes, contents };
  const forbidden = forbiddenChanges(changes, protection, taskFilePaths(profile.repo, candidate.taskFiles, base.links));
  const dependencies = await judgeDependencies(profile, base.files, changes, protection);
  const violations = [
    ...(await leaks(profile, find, diff)),
    ...forbidden.flatMap((violation) => underLeave(violation, dependencies, leave)),
    ...badSymlinks(changes, links, protection),
    ...(await conflictMarkers(contents)),
    ...oversized,
  ];
  const inspection = createRedactor(profile, undefined, known).deep({
    ...(await withPatch(profile, find, diff, abridge(violations))),
    decisions: decisionsOf(changes),
    // What is too large is never read, and reaches no reviewer.
    editedTests: oversized.length > 0 ? [] : await editedTestFiles(profile, changes),
  });
  // Cutting comes after redaction, which would miss half a secret.
  return { ...inspection, decisions: inspection.decisions.map((decision) => decisionSchema.parse(decision)) };
}

/** Nothing, if the task's leave for dependencies covers the violation. Otherwise it says what leave would. */
function underLeave(violation: Violation, dependencies: DependencyChanges, leave: string[]): Violation[] {
  const { kind, path } = violation;
  if (kind !== 'protected' || !dependencies.has(path)) return [violation];
  const excess = dependencies.get(path);
  if (!leave.includes(DEPENDENCIES)) return [excess ? violation : { ...violation, onlyDependencies: true }];
  return excess
    ? [{ kind, path, text: `${show(path)} goes beyond the task's leave for dependencies: ${excess}.` }]
    : [];
}

/** An inspection passes through Temporal's history, so a committed node_modules must not be listed in full. */
function abridge(violations: Violation[]): Violation[] {
  return [...new Set(violations.map(({ kind }) => kind))].flatMap((kind) => {
    const all = violations.filter((violation) => violation.kind === kind);
    if (all.length <= MAX_OF_A_KIND) return all;
    const depth = ({ path }: Violation): number => path.split('/').length;
    const text = `${all.length - MAX_OF_A_KIND} more files break the same rule.`;
    return [...all.sort((a, b) => depth(a) - depth(b)).slice(0, MAX_OF_A_KIND), { kind, path: '.', text }];
  });
}

/** Files with more conflict markers than the base's version had. */
async function conflictMarkers(contents: Content[]): Promise<Violation[]> {
  const violations: Violation[] = [];
  for (const { path, bytes, earlier } of contents) {
    const count = countMarkers(path, bytes);
    if (count > 0 && count > countMarkers(path, await earlier()))
      violations.push({ kind: 'conflict-marker', path, text: `${show(path)} still holds merge conflict markers.` });
  }
  return violations;
}

const MARKER_OR_FENCE = /^(?:<{7} .*|>{7} .*|```|~~~)/gm;
const OUR_MERGE = /\b[0-9a-f]{40}\b|nightshift\//;

/** A fixture or a Markdown code block may show markers on purpose, unless they name a commit or one of our branches. */
function countMarkers(path: string, bytes: Buffer): number {
  const isMarkdown = /\.(mdx?|markdown)$/i.test(path);
  let fenced = false;
  let count = 0;
  for (const [line] of legacyHookDecode(bytes).matchAll(MARKER_OR_FENCE)) {
    if (line.length === 3) fenced = isMarkdown && !fenced;
    else if (OUR_MERGE.test(line) || !(fenced || isFixture(path))) count++;
  }
  return count;
}
