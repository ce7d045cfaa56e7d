import { appendFile, lstat, mkdir, readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { additionTo, asItems, MAX_PROMOTED, MIN_SCORE, rankIdeas } from '../backlog/promotion.js';
import type { NightEvent } from '../domain/events.js';
import { digest, madeKey } from '../domain/names.js';
import type { Source } from '../domain/proposals.js';
import { Refusal } from '../domain/refusal.js';
import { type Limit, NIGHT_JOBS, type TaskStep } from '../domain/task.js';
import { writeFiles } from '../git/worktree.js';
import { ifExists } from '../home/files.js';
import { addTasks } from '../night/add-tasks.js';
import type { Night } from '../night/night.js';
import { propose } from '../night/propose.js';
import { readyWorktree } from '../night/worktree.js';
import { plural } from '../report/words.js';

const ID = `${NIGHT_JOBS}ideas`;

/** Has the planner score ideas, and adds the one task that offers the best of them to the user. */
export async function offerIdeas(night: Night, source: Source<'ideas'>): Promise<Limit | undefined> {
  if (night.store.has(ID)) return undefined;
  const { answer, limit } = await propose(night, ID, night.opening.origin.base.commit, {
    about: 'ideas',
    ideas: source.ideas.map((idea, at) => ({ number: at + 1, ...idea })),
    avoid: source.known.slice(0, 500).map((key) => key.replace(/^idea /, '').replaceAll('-', ' ')),
    most: MAX_PROMOTED,
  });
  if (!answer) return limit;
  const ranked = rankIdeas(source, answer);
  const best = ranked.filter(({ score }) => score >= MIN_SCORE).slice(0, MAX_PROMOTED);
  const scores = ranked.map(({ title, score, why }) => `${title}: ${score} of 10${why ? `. ${why}` : ''}`);
  const items = asItems(best);
  const draft = {
    key: madeKey('ideas', digest(items)),
    covers: best.flatMap(({ keys }) => keys),
    source: source.file,
    title: `Add ${plural(best.length, 'idea')} to ${source.file}`,
    body: `Offer these ideas to the user, as open items of ${source.file}. Build none of them, and change no other file.\n\n${items}`,
    doneCheck: `${source.file} lists each idea with a done-check`,
    foundations: [],
  };
  const summary = [
    'Merging this approves these ideas as tasks for a later night. Delete the lines that you do not want, or close it; none of them is offered again.',
    ...scores.slice(0, best.length).map((line) => `- ${line}`),
  ].join('\n');
  await addTasks(night, ID, best.length > 0 ? [draft] : [], ([task]) => [
    task ? { type: 'task', task: task.number, set: { summary } } : { type: 'note', text: 'No idea is worth offering' },
    ...scores.map((line): NightEvent => ({ type: 'note', text: `Scored ${line}` })),
  ]);
  return undefined;
}

/** Adds the ideas to the task file as `head` has it. No agent is needed for that. */
export async function writeIdeas(night: Night, step: TaskStep, { head }: { head: string }): Promise<void> {
  const [worktree, { body }] = await Promise.all([readyWorktree(night, step), night.assignment(step.number)]);
  const { source: file } = night.task(step.number);
  await writeFiles(worktree, head);
  const path = join(await realpath(worktree.dir), file);
  const stats = await ifExists(lstat(path));
  const bytes = stats?.isFile() ? await readFile(path) : Buffer.alloc(0);
  const addition = additionTo(file, bytes, body.slice(body.indexOf('\n- [ ] ') + 1));
  const folder = await mkdir(dirname(path), { recursive: true }).then(() => realpath(dirname(path)));
  if (!addition || (stats && !stats.isFile()) || folder !== dirname(path))
    throw new Refusal(`Items added to ${file} would not be read as tasks.`, 'Make it a plain Markdown list.');
  await appendFile(path, addition);
}
