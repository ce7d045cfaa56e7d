import { type Entry, editOf, type Omission } from './entry.js';
import { byRemark } from './status.js';

const PREFIX = /^(x )?(?:\([A-Z]\) )?(?:\d{4}-\d\d-\d\d ){0,2}/;

/** Many a `todo.txt` is ordinary notes, which bullets, underlines and indents give away. */
export const isTodoTxt = (path: string, lines: string[]): boolean =>
  /\.txt$/i.test(path) &&
  !lines.some((line) => /^(?:\s+\S|[-*+#•] |\d+[.)] |\[.?\]|[-=]{3})/.test(line)) &&
  (/(?:^|[/.])todo\.txt$/.test(path) || lines.some((line) => PREFIX.exec(line)?.[0]));

export function readTodoTxt(lines: string[]): { entries: Entry[]; omitted: Omission[] } {
  const entries: Entry[] = [];
  const omitted: Omission[] = [];
  lines.forEach((text, line) => {
    const [prefix = '', done] = PREFIX.exec(text) ?? [];
    const title = text.slice(prefix.length).trim();
    const place = { title, line, end: line + 1 };
    if (title.endsWith(':')) {
      if (!done) omitted.push({ ...place, reason: 'It ends in a colon, so it is read as a label' });
    } else if (title) {
      const tick = editOf(lines, line, /^/, 'x ');
      entries.push({
        ...place,
        body: '',
        done: done !== undefined,
        ...byRemark(title),
        ...byTags(title),
        explicit: true,
        tick,
      });
    }
  });
  return { entries, omitted };
}

/** `h:1` hides a task, and `t:` puts it off until a date. */
function byTags(title: string): Pick<Entry, 'aside'> {
  if (/(?:^| )h:1(?: |$)/.test(title)) return { aside: 'It is hidden by h:1' };
  const from = /(?:^| )t:(\d{4}-\d\d-\d\d)(?: |$)/.exec(title)?.[1];
  return from && new Date(`${from}T00:00`) > new Date() ? { aside: `It starts on ${from}` } : {};
}
