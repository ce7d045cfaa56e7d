import { type Edit, type Entry, editOf } from './entry.js';
import { hasBox, readMarks } from './marks.js';
import { type Block, plainText } from './outline.js';
import { byRemark, byStatus, stateOf } from './status.js';

const STATUS = /^(?:status|state|progress|done\??|completed?|implemented|✅|✓|状态|状態|estado|statut|статус)$/i;
const TITLES = [
  /^(?:task|title|todo|feature|item|name|任务|功能)s?(?: name)?$/i,
  /^(?:description|summary|what|work)$/i,
];
const ID = /^(?:#|id|no\.?|nr\.?|key|)$/i;
const BOX = /^(?:- )?(?:\[[ xX]\]|[☐☑☒])$/;
const SIDE = /^(?:priority|owner|version|date|phase|effort|size)$/i;

/** The rows of a table that has a status column, or a column of tasks. */
export function readTable(lines: string[], table: Block, spellOut: (status: string) => string): Entry[] {
  const [head, ...rows] = table.children;
  const names = head?.children.map(({ text }) => plainText(text)) ?? [];
  const named = names.findIndex((name) => STATUS.test(name));
  const holdsBoxes = (_: string, at: number): boolean =>
    rows.some(({ children }) => BOX.test(children[at]?.text ?? '')) &&
    rows.every(({ children }) => !children[at]?.text || BOX.test(children[at].text));
  const status = named >= 0 ? named : names.findIndex(holdsBoxes);
  const isLegend =
    names.some((name) => /^(?:meaning|symbol|icon|emoji)$/i.test(name)) ||
    (status === 0 && names.length === 2 && /^desc/i.test(names[1] ?? ''));
  const boxed =
    status < 0 ? names.findIndex((_, at) => rows.some(({ children }) => hasBox(children[at]?.text ?? ''))) : -1;
  if (isLegend || (status < 0 && boxed < 0 && !names.some((name) => /^(?:task|todo)$/i.test(name)))) return [];
  const column =
    (boxed < 0 ? undefined : boxed) ??
    TITLES.map((pattern) => names.findIndex((name) => pattern.test(name))).find((index) => index >= 0) ??
    names.findIndex((name, index) => index !== status && !ID.test(name) && !SIDE.test(name));
  const id = names.findIndex((name, index) => index !== status && ID.test(name));

  return rows.flatMap(({ children, line, end }) => {
    const cells = children.map(({ text }) => text);
    const { title, typed, done, marked } = readMarks(cells[column] ?? '');
    const state = cells[status] ?? '';
    if (!title) return [];
    const details = cells.flatMap((cell, index) =>
      /[^\s–—-]/.test(cell) && ![column, status, id].includes(index) ? [`${names[index]}: ${cell}`] : [],
    );
    // Under "Done?", a cross means "not yet".
    const asks = /^(?:done|complete|implemented|✅|✓)/i.test(names[status] ?? '');
    const said = spellOut(plainText(state).replace(/^- (?=\[)/, ''));
    const isNotYet = /❌/.test(said) && (asks || !/cancel|won|drop|reject/i.test(said));
    const stated = asks && /^(?:yes|y|x)$/i.test(state) ? 'done' : stateOf(said);
    const meant = isNotYet && stated === 'done' ? 'open' : stated;
    return {
      title,
      typed,
      body: details.join('\n'),
      line,
      end,
      done: done || meant === 'done',
      ...byRemark(title),
      ...byStatus(said, meant),
      explicit: marked || /^(?:\[ \]|[☐⬜]\ufe0f?|to ?do|open)(?: |$)/iu.test(said),
      id: cells[id],
      tick: status < 0 ? editOf(lines, line, /\[ \]/, '[x]') : tickCell(lines[line] ?? '', line, status),
    };
  });
}

function tickCell(row: string, line: number, index: number): Edit[] {
  const cells = row.split(/(?<!\\)\|/);
  const at = index + (cells[0]?.trim() ? 0 : 1);
  const cell = cells[at];
  if (cell === undefined) return [];
  const from = cell.trim();
  const column = cells.slice(0, at).reduce((sum, { length }) => sum + length + 1, 0) + cell.indexOf(from);
  return [
    {
      line,
      column,
      from,
      to: from.endsWith('[ ]') ? from.replace('[ ]', '[x]') : /^[^\p{L}]+$/u.test(from) ? '✅' : 'Done',
    },
  ];
}
