import { basename } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import type { WeakenedTest } from '../domain/evidence.js';
import { type Change, type Entry, readBlobs } from '../git/diff.js';
import type { Replacement } from '../git/overlay.js';
import type { Profile } from '../home/profile.js';
import { type Declared, declarationsIn, INLINE_TESTS } from './declarations.js';
import { isTestFile } from './test-files.js';

/** A change, with the text and the tests of each side. */
export interface Edit extends Change {
  old: Side;
  new: Side;
}

type Side = ReturnType<typeof declarationsIn> & { text: string };

const CODE = /\.([cm]?[jt]sx?|vue|dart|py|go|rs|java|kt|cs|rb|exs|sh)$/;

export async function readEdits(profile: Profile, changes: Change[]): Promise<Edit[]> {
  const isCode = (entry?: Entry): entry is Entry => Boolean(entry?.mode.startsWith('100') && CODE.test(entry.path));
  const entries = changes.flatMap(({ before, after }) => [before, after]).filter(isCode);
  const blobs = await readBlobs(
    profile,
    entries.map(({ id }) => id),
  );
  const side = (entry?: Entry): Side => {
    const text = isCode(entry) ? legacyHookDecode(blobs.get(entry.id) ?? new Uint8Array()) : '';
    const holdsTests = entry && (isTestFile(entry.path) || entry.path.endsWith('.rs'));
    return { text, ...declarationsIn(holdsTests ? entry.path : '', text) };
  };
  return changes.map((change) => ({ ...change, old: side(change.before), new: side(change.after) }));
}

/** The existing files whose tests were edited, moved or deleted. Rust's source counts when its inline tests changed. */
export async function editedTestFiles(profile: Profile, changes: Change[]): Promise<string[]> {
  const existing = changes.flatMap((change) => (change.before ? [{ ...change, was: change.before.path }] : []));
  const rust = existing.filter(({ was }) => was.endsWith('.rs') && !isTestFile(was));
  const inline = (await readEdits(profile, rust)).filter(
    (edit) => !keepsTests(edit) || goneOrSkipped([edit]).length > 0,
  );
  return [...existing.map(({ was }) => was).filter(isTestFile), ...inline.flatMap(({ before }) => before?.path ?? [])];
}

/** The existing tests that the source shows to be gone or switched off. A test may change its name or its file. */
export function goneOrSkipped(edits: Edit[]): WeakenedTest[] {
  const old = edits.flatMap((edit) => edit.old.tests.map((test) => ({ test, file: edit.before?.path ?? edit.path })));
  const unclaimed = new Set(edits.flatMap((edit) => edit.new.tests));
  const successors = new Map<Declared, Declared>();
  for (const keyOf of [(t: Declared) => `${t.name}\n${t.body}`, (t: Declared) => t.name, (t: Declared) => t.body]) {
    const byKey = new Map<string, Declared[]>();
    for (const test of [...unclaimed].reverse()) byKey.get(keyOf(test))?.push(test) ?? byKey.set(keyOf(test), [test]);
    for (const { test } of old) {
      const successor = successors.has(test) ? undefined : byKey.get(keyOf(test))?.pop();
      if (successor && unclaimed.delete(successor)) successors.set(test, successor);
    }
  }
  const single = old.flatMap(({ test, file }): WeakenedTest[] => {
    const successor = successors.get(test);
    if (test.skipped || (successor && !successor.skipped)) return [];
    return [{ file, test: test.name, problem: successor ? 'skipped' : 'deleted' }];
  });
  return [...single, ...edits.flatMap(wholeFile)];
}

function wholeFile({ before, after, old, new: now }: Edit): WeakenedTest[] {
  if (!before || !isTestFile(before.path)) return [];
  const file = before.path;
  if (now.switches > old.switches) return [{ file, problem: 'skipped' }];
  // A test that is a plain script declares nothing, so only its name tells.
  const isScript = old.tests.length === 0 && /^test|[._-](test|spec)s?\./i.test(basename(file)) && CODE.test(file);
  return isScript && !(after && isTestFile(after.path) && CODE.test(after.path)) ? [{ file, problem: 'deleted' }] : [];
}

/** What puts the branch's tests onto the base. */
export const newTests = (edits: Edit[]): Replacement[] => edits.flatMap(({ before, after }) => swap(before, after));

/** What puts the base's tests back onto the branch. Empty when no existing test was changed in substance. */
export function oldTests(edits: Edit[]): Replacement[] {
  const sourceMoved = edits.some(
    ({ before, after }) => before && before.path !== after?.path && !isTestFile(before.path),
  );
  // Where code moved, the base's test would fail on its import alone.
  const followsMove = (edit: Edit) =>
    (sourceMoved || edit.status === 'renamed') && edit.old.tests.length > 0 && keepsTests(edit) && keepsData(edit);
  const altered = edits.filter((edit) => edit.before && edit.before.id !== edit.after?.id && !followsMove(edit));
  const restored = altered.flatMap((edit) =>
    isTestFile(edit.before?.path ?? '') ? swap(edit.after, edit.before) : graft(edit),
  );
  if (restored.length === 0) return [];
  // New test files may rely on the new helpers; a new helper alone harms nothing.
  const added = edits.filter((edit) => !edit.before && edit.new.tests.length > 0 && !edit.path.endsWith('.rs'));
  return [...added.flatMap(({ after }) => swap(after, undefined)), ...restored];
}

function keepsTests({ old, new: now }: Edit): boolean {
  const bodies = new Set(now.tests.map(({ body }) => body));
  return old.tests.every(({ body }) => bodies.has(body));
}

const NAMES_ONLY = /\b(import|from|require\w*|use|using|package|namespace|mod|class|describe|suite|context)\b|mock|\//i;

/** Whether what lies around the tests, such as a table of expected values, is still there. Names and paths may change. */
function keepsData({ old, new: now }: Edit): boolean {
  const words = (text: string): string => ` ${(text.match(/\w+/g) ?? []).join(' ')} `;
  const kept = words(now.text);
  const lines = new Set(now.text.split('\n'));
  const isTitle = (line: string): boolean => old.tests.some(({ name }) => line.includes(name));
  return old.text
    .split('\n')
    .every(
      (line) =>
        lines.has(line) || !/\w/.test(line) || NAMES_ONLY.test(line) || isTitle(line) || kept.includes(words(line)),
    );
}

function swap(out: Entry | undefined, into: Entry | undefined): Replacement[] {
  return [
    ...(out && out.path !== into?.path && isTestFile(out.path) ? [{ path: out.path }] : []),
    ...(into && isTestFile(into.path) ? [{ path: into.path, mode: into.mode, blob: into.id }] : []),
  ];
}

// Rust keeps tests inside the source: the old module goes into the new file.
function graft(edit: Edit): Replacement[] {
  const module = INLINE_TESTS.exec(edit.old.text)?.[0];
  if (!module || !INLINE_TESTS.test(edit.new.text) || keepsTests(edit)) return [];
  return [{ path: edit.path, text: edit.new.text.replace(INLINE_TESTS, () => module) }];
}
