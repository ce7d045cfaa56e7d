import { parse as parseToml, TomlError } from 'smol-toml';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { type Edit, editOf } from './entry.js';

export interface FrontMatter {
  id?: string;
  title?: string;
  status?: string;
  after: string[];
  mayChange?: string[];
  /** The part of it that is malformed, as the subject of a sentence. */
  unread?: string;
  /** The first line below it. */
  end: number;
  /** The edit that sets its status to done. */
  tick: Edit[];
}

const MAX_LINES = 200;

const scalar = z.union([z.string(), z.number()]).transform(String);
const text = scalar.nullish().transform((value) => value ?? undefined);
// `completed: 2026-03-01` says when.
const dated = z.union([z.date(), z.string().regex(/^\d{4}-\d\d-\d\d/)]).transform(() => true);
const flag = z.union([z.boolean(), z.stringbool(), dated, z.literal(['', null]).transform(() => undefined)]).optional();
const names = z.union([z.array(scalar), scalar.transform((name) => [name])]).nullish();
const fieldsSchema = z.object({
  id: text,
  title: text,
  status: z.union([text, z.tuple([scalar]).transform(([one]) => one)]).optional(),
  state: text,
  done: flag,
  completed: flag,
  dependencies: names,
  depends_on: names,
  'depends-on': names,
  dependson: names,
  blocked_by: names,
  'blocked-by': names,
  blockedby: names,
  after: names,
  may_change: names,
  'may-change': names,
});
const DEPENDENCIES = [
  'dependencies',
  'depends_on',
  'depends-on',
  'dependson',
  'blocked_by',
  'blocked-by',
  'blockedby',
  'after',
] as const;

const FORMATS = [
  { opens: /^---\s*$/, closes: /^(?:---|\.\.\.)\s*$/, field: /^[\w-]+:/, parse: readYaml },
  { opens: /^\+\+\+\s*$/, closes: /^\+\+\+\s*$/, field: /^[\w-]+\s*=/, parse: readToml },
];

/** The YAML or TOML block that a file opens with. */
export function readFrontMatter(lines: string[]): FrontMatter | undefined {
  const head = lines.slice(0, MAX_LINES).map((line) => line.slice(0, 2000).replace(/^\w+/, (key) => key.toLowerCase()));
  const start = head.findIndex((line) => line.trim());
  const format = FORMATS.find(({ opens }) => opens.test(head[start] ?? ''));
  const close = head.findIndex((line, index) => index > start && format?.closes.test(line));
  if (!format || close < 0) return undefined;
  const block = head.slice(start + 1, close);
  // Two rules around some notes are no front matter.
  if (!format.field.test(block.find((line) => /^[^#\s]/.test(line)) ?? '') || block.some(isCheckbox)) return undefined;
  const written = z.record(z.string(), z.unknown()).safeParse(format.parse(block)).data;
  if (!written) return { after: [], unread: 'Its front matter', end: close + 1, tick: [] };
  const faulty = fieldsSchema.safeParse(written).error?.issues.map(({ path }) => String(path[0])) ?? [];
  const data = fieldsSchema.parse(
    Object.fromEntries(Object.entries(written).filter(([name]) => !faulty.includes(name))),
  );
  // YAML reads on past a fault, and may then take the lines below it for part of a value.
  const lost = block
    .flatMap((line) => /^([\w-]+):/.exec(line)?.[1] ?? [])
    .filter((name) => name in fieldsSchema.shape && !(name in written));
  const [unread] = [...faulty, ...lost].filter((name) => name !== 'id' && name !== 'title');

  const key = (['status', 'state', 'done', 'completed'] as const).find((name) => data[name] !== undefined);
  const value = key && data[key];
  const line = head.findIndex((written) => /^\w+(?=\s*[:=])/.exec(written)?.[0] === key);
  return {
    id: data.id,
    title: data.title,
    status: typeof value === 'boolean' ? (value ? 'done' : 'open') : value,
    after: DEPENDENCIES.flatMap((name) => data[name] ?? []),
    mayChange: data.may_change ?? data['may-change'] ?? undefined,
    unread: unread && `The \`${unread}\` in its front matter`,
    end: close + 1,
    tick: key ? editOf(head, line, VALUE, typeof value === 'boolean' ? 'true' : 'Done') : [],
  };
}

// Without its quotes, or a comment after it.
const VALUE = /(?<=^\w+\s*[:=]\s*["']?)[^\s"'#](?:[^"'#]*[^\s"'#])?/;

const isCheckbox = (line: string): boolean => /^[-*+] \[[ xX]\] /.test(line);

const quoteValue = (_: string, key: string, value: string): string => key + JSON.stringify(value.trimEnd());

function readYaml(block: string[]): unknown {
  // People leave colons in titles unquoted, so a plain title is taken as the rest of its line.
  const quoted = block.map((line) => line.replace(/^(title: +)([^"'>|\s].*)/, quoteValue));
  return parseDocument(quoted.join('\n')).contents?.toJSON();
}

function readToml(block: string[]): unknown {
  // People leave the quotes off a word, too.
  const quoted = block.map((line) => line.replace(/^([\w-]+\s*=\s*)(?!true\b|false\b)(\p{L}.*)/u, quoteValue));
  try {
    return parseToml(quoted.join('\n'));
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}
