import { randomUUID } from 'node:crypto';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import MarkdownIt from 'markdown-it';
import { blobSizes, changesBetween, type Entry as File, GITLINK, readBlobs } from '../git/diff.js';
import type { Repo } from '../git/run.js';
import { LINE_BREAK, linesOf, MAX_BYTES } from './file.js';
import type { Entry } from './shapes/entry.js';
import { type Fields, LEAVE_LABEL, NO_LEAVE, readFields, splitFields } from './shapes/fields.js';
import { readLeave } from './shapes/leave.js';
import { readEntries } from './shapes/read.js';

// Leave comes only from text that the user wrote, or has seen and approved.

/** The files that can give leave, and so those in which no branch may write any. */
const PROSE_FILE = /\.(md|mdx|markdown|txt|org|rst|adoc|todo)$|(^|\/)\.?[^./]+$/i;

/** `path` is the entry's file, with links resolved. */
export function fieldsOfEntry({ title, body, done, isNote, mayChange: stated }: Entry, path: string): Fields {
  const fields = readFields(done ? '' : body);
  if ((isNote || !PROSE_FILE.test(path)) && (fields.mayChange || stated))
    return withoutLeave(fields, 'Code and its notes give no leave. List it in a Markdown, org or text file');
  const mayChange = stated ? readLeave([...stated, ...(fields.mayChange ?? []).map(quoted)]) : fields.mayChange;
  return !mayChange && (stated || LEAVE_LABEL.test(title)) ? withoutLeave(fields, NO_LEAVE) : { ...fields, mayChange };
}

const quoted = (entry: string): string => `\`${entry}\``;

/** Whoever labels a stranger's issue approves what its page shows, and Markdown has many places to hide a line. */
export function fieldsOfIssue(body: string): Fields {
  const fields = readFields(body, { skipQuotes: true });
  if (!fields.mayChange) return fields;
  // Each label gets a mark that the author cannot have written, and keeps its force only if the mark is shown.
  const secret = randomUUID();
  const mark = (offset: number): string => `${secret}x${offset}x`;
  const marked = body.replace(/may change/gi, (label, offset) => label + mark(offset));
  const shown = new MarkdownIt({ html: true })
    .parse(marked, {})
    .flatMap(({ children }) => children ?? [])
    .filter(({ type }) => type === 'text')
    .map(({ content }) => content)
    .join('');
  const visible = body.replace(/may change/gi, (label, offset) => (shown.includes(mark(offset)) ? label : 'Hidden'));
  const { mayChange } = readFields(visible, { skipQuotes: true });
  return mayChange ? { ...fields, mayChange } : withoutLeave(fields, NO_LEAVE);
}

/** For the text of `nightshift add`, which reads as a list's item does. */
export function fieldsOfText(text: string): Fields {
  const [first = '', ...rest] = text.split(LINE_BREAK);
  return readFields([...splitFields(first), ...rest].join('\n'));
}

const withoutLeave = (fields: Fields, remark: string): Fields => ({
  ...fields,
  mayChange: undefined,
  remarks: [...new Set([...fields.remarks, remark])],
});

/** The files in which a branch writes leave, or rewords an item that has some. A later night would take it for the user's. */
export async function filesGivingLeave(repo: Repo, base: string, head: string): Promise<string[]> {
  const changes = (await changesBetween(repo, base, head)).filter(({ path, after }) => after && PROSE_FILE.test(path));
  const files = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const ids = files.filter(({ mode }) => mode !== GITLINK).map(({ id }) => id);
  const small = [...(await blobSizes(repo, ids))].filter(([, size]) => size <= MAX_BYTES).map(([id]) => id);
  const blobs = await readBlobs(repo, small);
  const itemsWithLeave = (file: File | undefined): string[] => {
    const text = legacyHookDecode(blobs.get(file?.id ?? '') ?? Buffer.alloc(0));
    if (!file || text.includes('\0')) return [];
    return readEntries(file.path, linesOf(text)).entries.flatMap((entry) => {
      const { mayChange } = fieldsOfEntry(entry, file.path);
      return mayChange && !entry.done ? JSON.stringify([file.path, entry.title, entry.body, mayChange]) : [];
    });
  };
  return changes
    .filter(({ before, after }) => {
      const items = itemsWithLeave(after);
      const old = new Set(items.length > 0 ? itemsWithLeave(before) : []);
      return items.some((item) => !old.has(item));
    })
    .map(({ path }) => path);
}
