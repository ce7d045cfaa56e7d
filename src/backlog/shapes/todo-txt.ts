import { type Entry, editOf } from './entry.js';

const PREFIX = /^(x )?(?:\([A-Z]\) )?(?:\d{4}-\d\d-\d\d ){0,2}/;

/** Many a `todo.txt` is ordinary notes, which bullets, underlines and indents give away. */
export const isTodoTxt = (path: string, lines: string[]): boolean =>
  /\.txt$/i.test(path) &&
  !lines.some((line) => /^(?:\s+\S|[-*+#•] |\d+[.)] |\[.?\]|[-=]{3})/.test(line)) &&
  (/(?:^|[/.])todo\.txt$/.test(path) || lines.some((line) => PREFIX.exec(line)?.[0]));

export const readTodoTxt = (lines: string[]): Entry[] =>
  lines.flatMap((text, line) => {
    const [prefix = '', done] = PREFIX.exec(text) ?? [];
    const title = text.slice(prefix.length).trim();
    if (!title || title.endsWith(':')) return [];
    const tick = editOf(lines, line, /^/, 'x ');
    return { title, body: '', line, end: line + 1, done: done !== undefined, explicit: true, tick };
  });
