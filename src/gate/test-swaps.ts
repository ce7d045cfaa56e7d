import { INLINE_TESTS } from '../boundary/declarations.js';
import { type Edit, keepsTests } from '../boundary/test-edits.js';
import { isTestFile } from '../boundary/test-files.js';
import type { Entry } from '../git/diff.js';
import type { Replacement } from '../git/overlay.js';

/** What puts the branch's tests onto the base. */
export const newTests = (edits: Edit[]): Replacement[] =>
  edits.flatMap((edit) => [...swap(edit.before, edit.after), ...graftNew(edit)]);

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
    isTestFile(edit.before?.path ?? '') ? swap(edit.after, edit.before) : graftOld(edit),
  );
  if (restored.length === 0) return [];
  // New test files may rely on the new helpers; a new helper alone harms nothing.
  const added = edits.filter((edit) => !edit.before && edit.new.tests.length > 0 && !edit.path.endsWith('.rs'));
  return [...added.flatMap(({ after }) => swap(after, undefined)), ...restored];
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

// Rust keeps tests inside the source, so their module is moved from one version of the file into the other.

function graftNew({ before, old, new: now }: Edit): Replacement[] {
  const [module, oldModule] = [now, old].map(({ text }) => INLINE_TESTS.exec(text)?.[0]);
  if (!before?.path.endsWith('.rs') || isTestFile(before.path) || !module || module === oldModule) return [];
  const text = oldModule ? old.text.replace(INLINE_TESTS, () => module) : `${old.text}\n${module}\n`;
  return [{ path: before.path, mode: before.mode, text }];
}

function graftOld(edit: Edit): Replacement[] {
  const module = INLINE_TESTS.exec(edit.old.text)?.[0];
  if (!module || !INLINE_TESTS.test(edit.new.text) || keepsTests(edit)) return [];
  return [{ path: edit.path, text: edit.new.text.replace(INLINE_TESTS, () => module) }];
}
