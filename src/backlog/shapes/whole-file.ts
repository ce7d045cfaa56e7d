import { basename, dirname, extname } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { dedent, type Entry } from './entry.js';
import { readStatus } from './fields.js';
import { steps, tickBox, tickInWords } from './marks.js';
import { type Block, descendants, plainText } from './outline.js';
import { isDoneStatus, saysDone } from './words.js';

const scalar = z.union([z.string(), z.number()]).transform(String);
const names = z.union([z.array(scalar), scalar.transform((name) => [name])]).catch([]);
const frontMatterSchema = z.object({
  id: scalar.optional().catch(undefined),
  title: scalar.optional().catch(undefined),
  status: scalar.optional().catch(undefined),
  state: scalar.optional().catch(undefined),
  done: z.boolean().optional().catch(undefined),
  completed: z.boolean().optional().catch(undefined),
  dependencies: names,
  depends_on: names,
  after: names,
});
export type FrontMatter = z.infer<typeof frontMatterSchema> & { end: number };

const TASK_FOLDER = /(?:^|\/)\.?(?:tasks|todos?|issues|tickets|backlog)\/[^/]+$/i;

export function readFrontMatter(lines: string[]): FrontMatter | undefined {
  if (lines[0]?.trimEnd() !== '---' || !/^[\w-]+:/.test(lines[1] ?? '')) return undefined;
  const end = lines.slice(0, 200).findIndex((line, index) => index > 0 && /^(?:---|\.\.\.)\s*$/.test(line));
  if (end < 0) return undefined;
  // People leave colons in titles unquoted, so each plain value is taken as the rest of its line.
  const quoted = lines
    .slice(1, end)
    .map((line) =>
      line.slice(0, 2000).replace(/^(title: +)([^"'>|\s].*)/, (_, key, value) => key + JSON.stringify(value)),
    );
  const fields = frontMatterSchema.safeParse(parseDocument(quoted.join('\n')).contents?.toJSON());
  return fields.success ? { ...fields.data, end: end + 1 } : undefined;
}

/** The file as one task, if it is a task with front matter or a step-by-step plan. */
export function readWholeFile(path: string, lines: string[], root: Block, front?: FrontMatter): Entry | undefined {
  const name = basename(path, extname(path));
  if (/^(?:to-?dos?|roadmap|backlog)$/i.test(name)) return undefined;
  const blocks = descendants(root);
  const headings = blocks.filter(({ kind }) => kind === 'heading');
  const top = headings[0]?.level === 1 ? headings[0] : undefined;
  const heading = plainText(top?.text ?? '');
  const has = (kind: string, pattern: RegExp): boolean =>
    blocks.some((block) => block.kind === kind && pattern.test(block.text));
  const finished = front?.done ?? front?.completed;
  const state = front?.status ?? front?.state ?? (finished === undefined ? undefined : finished ? 'done' : 'open');
  const isTask = state !== undefined || (front?.title !== undefined && TASK_FOLDER.test(path));
  const isPlan =
    (/(?:^|\/)plans\//.test(path) && (headings.length > 0 || front !== undefined)) ||
    has('heading', /^\W{0,4}step \d/i) ||
    (/\bplan\b/i.test(`${name} ${heading}`) && has('heading', /^(?:implementation )?steps$/i)) ||
    ((/.\bplan\b|\bplan\b./i.test(heading) || has('heading', /^implementation steps/i)) &&
      has('heading', /^\W{0,4}task \d/i)) ||
    (name === 'tasks' && has('item', /^\[.\] (?:\d+\.\d+|T\d{3}) /));
  if (!isTask && !isPlan) return undefined;

  const { open, allDone } = steps(root);
  const status = readStatus(lines, 0, headings.find((block) => block !== top)?.line ?? lines.length);
  const ticks = [...(status?.tick ?? []), ...(isTask ? [] : open.flatMap((step) => tickBox(lines, step)))];
  const fallback = /^(?:tasks|plan)$/i.test(name) && dirname(path) !== '.' ? basename(dirname(path)) : name;
  const named = /^(?:tasks|(?:implementation )?plan)$/i.test(heading) ? '' : heading.replace(/ \(done\)$/, '');
  return {
    title: front?.title || named || fallback,
    body: dedent(lines.slice(front?.end)),
    line: top?.line ?? 0,
    end: lines.length,
    done: isDoneStatus(state ?? status?.value ?? '') || saysDone(heading) || (!isTask && allDone),
    explicit: isTask || open.length > 0,
    id: front?.id,
    after: front && [...front.dependencies, ...front.depends_on, ...front.after],
    tick: ticks.length === 0 && top ? tickInWords(lines, top.line) : ticks,
  };
}
