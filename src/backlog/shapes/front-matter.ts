import { parse as parseToml } from 'smol-toml';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { type Edit, editOf } from './entry.js';

export interface FrontMatter {
  id?: string;
  title?: string;
  status?: string;
  after: string[];
  /** The first line below it. */
  end: number;
  /** The edit that sets its status to done. */
  tick: Edit[];
}

const MAX_LINES = 200;

const scalar = z.union([z.string(), z.number()]).transform(String);
const text = scalar.optional().catch(undefined);
const flag = z.boolean().optional().catch(undefined);
const names = z.union([z.array(scalar), scalar.transform((name) => [name])]).catch([]);
const fieldsSchema = z.object({
  id: text,
  title: text,
  status: text,
  state: text,
  done: flag,
  completed: flag,
  dependencies: names,
  depends_on: names,
  blocked_by: names,
  after: names,
});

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
  const { data } = fieldsSchema.safeParse(format.parse(block));
  if (!data) return undefined;

  const key = (['status', 'state', 'done', 'completed'] as const).find((name) => data[name] !== undefined);
  const value = key && data[key];
  const line = head.findIndex((written) => /^\w+(?=\s*[:=])/.exec(written)?.[0] === key);
  return {
    id: data.id,
    title: data.title,
    status: typeof value === 'boolean' ? (value ? 'done' : 'open') : value,
    after: [...data.dependencies, ...data.depends_on, ...data.blocked_by, ...data.after],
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
  } catch {
    return undefined;
  }
}
