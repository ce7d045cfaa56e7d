import { basename, dirname, extname } from 'node:path';
import { dedent, type Entry } from './entry.js';
import { readStatus } from './fields.js';
import type { FrontMatter } from './front-matter.js';
import { steps, tickBox, tickInWords } from './marks.js';
import { type Block, descendants, plainText } from './outline.js';
import { byRemark, byStatus, stateOf } from './status.js';
import { saysDone } from './words.js';

const TASK_FOLDER = /(?:^|\/)\.?(?:tasks|todos?|issues|tickets|backlog)\/[^/]+$/i;
const PLAN_FOLDER = /(?:^|\/)plans\//;

/** The file as one task, if it is a task with front matter or a step-by-step plan. */
export function readWholeFile(path: string, lines: string[], root: Block, front?: FrontMatter): Entry | undefined {
  const name = basename(path, extname(path));
  if (/^(?:to-?dos?|roadmap|backlog)$/i.test(name)) return undefined;
  const blocks = descendants(root);
  const headings = blocks.filter(({ kind }) => kind === 'heading');
  const top = headings[0]?.level === 1 ? headings[0] : undefined;
  const heading = plainText(top?.text ?? '');
  const isTask =
    front?.status !== undefined || ((front?.title ?? front?.unread) !== undefined && TASK_FOLDER.test(path));
  const isPlan = (PLAN_FOLDER.test(path) && (headings.length > 0 || front)) || readsAsPlan(name, heading, blocks);
  if (!isTask && !isPlan) return undefined;

  const { open, allDone } = steps(root);
  const status = readStatus(
    lines,
    root,
    front?.end ?? 0,
    headings.find((block) => block !== top)?.line ?? lines.length,
  );
  const ticks = [
    ...(front?.tick ?? []),
    ...(status?.tick ?? []),
    ...(isTask ? [] : open.flatMap((step) => tickBox(lines, step))),
  ];
  const fallback = /^(?:tasks|plan)$/i.test(name) && dirname(path) !== '.' ? basename(dirname(path)) : name;
  const named = /^(?:tasks|(?:implementation )?plan)$/i.test(heading) ? '' : heading.replace(/ \(done\)$/, '');
  const title = front?.title || named || fallback;
  const stated = front?.status ?? status?.value ?? '';
  const state = stateOf(stated);
  return {
    title,
    body: dedent(lines.slice(front?.end)),
    line: top?.line ?? 0,
    end: lines.length,
    // A status outweighs a title such as "Orders: cancelled".
    done: state === 'done' || (saysDone(heading) && front?.status === undefined) || (!isTask && allDone),
    ...byRemark(title),
    ...byStatus(stated),
    ...(front?.unread && { aside: `${front.unread} cannot be read` }),
    explicit: isTask ? state !== 'unknown' : open.length > 0,
    isFile: true,
    id: front?.id,
    after: front?.after,
    mayChange: front?.mayChange,
    tick: ticks.length === 0 && top ? tickInWords(lines, top.line) : ticks,
  };
}

/** Whether a document lays out the steps of one piece of work, rather than listing several. */
function readsAsPlan(name: string, title: string, blocks: Block[]): boolean {
  const has = (kind: Block['kind'], pattern: RegExp): boolean =>
    blocks.some((block) => block.kind === kind && pattern.test(block.text));
  const namesItsWork = /.\bplan\b|\bplan\b./i.test(title) || has('heading', /^implementation steps/i);
  return (
    has('heading', /^\W{0,4}step \d/i) ||
    (/\bplan\b/i.test(`${name} ${title}`) && has('heading', /^(?:implementation )?steps$/i)) ||
    (namesItsWork && has('heading', /^\W{0,4}task \d/i)) ||
    (/^(?:implementation )?plan ?[:–—] /i.test(title) && has('heading', /^\W{0,4}phase \d/i)) ||
    (name === 'tasks' && has('item', /^\[.\] (?:\d+\.\d+|T\d{3}) /))
  );
}
