import type { TaskRecord } from '../../domain/record.js';
import { subjectsOf } from '../../git/commit.js';
import { changesBetween, pathsOf } from '../../git/diff.js';
import { existingCommits } from '../../git/history.js';
import type { Repo } from '../../git/run.js';
import { oneLine } from '../text.js';
import { readSubject, TYPES } from './forms.js';
import { readHabits } from './habits.js';
import { type Style, styleSubject, typeOf } from './subject.js';

/** A change, between two commits or trees. */
interface Span {
  from: string;
  to: string;
}

/** For a change to the repository whose default branch is at `base`. */
export async function styleOf(repo: Repo, base: string, span?: Span): Promise<Style> {
  const [habits, changes] = await Promise.all([
    readHabits(repo, base),
    span ? changesBetween(repo, span.from, span.to) : [],
  ]);
  return { habits, paths: pathsOf(changes) };
}

/** One of Nightshift's own conventional subjects, as the repository would write it. */
export const ownSubject = async (repo: Repo, base: string, subject: string): Promise<string> =>
  styleSubject(subject, await styleOf(repo, base)).subject;

const HOUSEKEEPING = /keep unfinished work on|address the review and checks|merge the moved base|\brun CI$/i;

/** The title of a task's PR, and the subject of its squash: the implementer's for the whole, else its weightiest commit's. */
export async function taskSubject(repo: Repo, base: string, task: TaskRecord): Promise<string> {
  const ends = [task.baseCommit, task.head];
  const present = await existingCommits(repo, ends);
  const [from, to] = ends.map((end) => present.find((commit) => commit === end));
  const span = from && to ? { from, to } : undefined;
  const [style, subjects] = await Promise.all([
    styleOf(repo, base, span),
    span ? subjectsOf(repo, span.from, span.to) : [],
  ]);
  const [weightiest] = subjects.filter((each) => !HOUSEKEEPING.test(each)).sort((a, b) => rankOf(a) - rankOf(b));
  const proposed = [task.subject, weightiest, task.title].find((each) => oneLine(each ?? ''));
  return styleSubject(proposed ?? `Task ${task.number}`, style).subject;
}

const rankOf = (subject: string): number => TYPES.indexOf(typeOf(readSubject(subject)));
