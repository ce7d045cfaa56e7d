import { posix } from 'node:path';
import type { Base } from '../boundary/base.js';
import { addsElsewhere, type Edit, editsTests } from '../boundary/test-edits.js';
import { isTestFile } from '../boundary/test-files.js';
import { filesWithWord } from '../git/search.js';
import type { Profile } from '../home/profile.js';

const PROSE = /\.(md|rst|txt)$/i;
/** Files that others load without naming them. */
const IMPLIED = /^(index|mod|__init__|conftest)$/;

/** Whether an edit of a test file may change what the tests of another file do, as through a helper. */
export async function mayAffectOtherTests(profile: Profile, commit: string, files: Base, edit: Edit): Promise<boolean> {
  if (!editsTests(edit) && !addsElsewhere(edit)) return false;
  const { path, status, old } = edit;
  const { dir, name, ext } = posix.parse(path);
  if (status === 'renamed' || !isTestFile(path) || old.tests.length === 0 || IMPLIED.test(name)) return true;
  // Here a file can use the functions of its folder, or in Ruby of all that is loaded, with no import.
  const others = [...files.files.keys()].filter((other) => other !== path && isTestFile(other) && other.endsWith(ext));
  if (ext === '.go' || ext === '.kt') return others.some((other) => posix.parse(other).dir === dir);
  if (ext === '.rb') return others.length > 0;
  return (await filesWithWord(profile, commit, name)).some((other) => other !== path && !PROSE.test(other));
}
