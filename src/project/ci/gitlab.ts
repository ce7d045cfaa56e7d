import { posix } from 'node:path';
import picomatch from 'picomatch';
import { type CollectionTag, parse } from 'yaml';
import { z } from 'zod';
import type { Base } from '../../boundary/base.js';
import { attempt } from '../ecosystems/ecosystem.js';
import { type CiJob, type CiReading, judgesNothing, NEEDS_SERVICES } from './job.js';

type Table = Record<string, unknown>;

const FILE = '.gitlab-ci.yml';
const KEYWORDS =
  /^(\.|(default|include|stages|variables|workflow|image|services|cache|before_script|after_script|spec)$)/;
const MAX_DEPTH = 10;

const table = z.record(z.string(), z.unknown());
const listOf = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());
const tableOf = (value: unknown): Table => table.safeParse(value).data ?? {};

/** `!reference [job, script]` stands for a part of another job. */
const reference: CollectionTag = {
  tag: '!reference',
  collection: 'seq',
  resolve: (path) => ({ '!reference': path.toJSON() }),
};

/** The jobs that GitLab CI runs for a merge request, or for a push to a branch. */
export async function readGitLabCi(files: Base): Promise<CiReading> {
  if (!files.files.has(FILE)) return { jobs: [], unread: [] };
  const reading: CiReading = { jobs: [], unread: [] };
  const all = await withIncludes(files, FILE, reading, new Set());
  const { before_script, services } = { ...all, ...tableOf(all.default) };
  for (const name of Object.keys(all).filter((key) => !KEYWORDS.test(key))) {
    const job: Table = { before_script, services, ...extended(all, name, 0) };
    if (judgesChanges(name, job)) reading.jobs.push(...jobsOf(all, job));
  }
  return reading;
}

async function withIncludes(files: Base, path: string, reading: CiReading, seen: Set<string>): Promise<Table> {
  if (seen.has(path)) return {};
  seen.add(path);
  // A header with inputs is a document of its own.
  const text = (await files.text(path)).replace(/^spec:\n.*?^---$/ms, '');
  const own = attempt(() =>
    table.parse(parse(text, { merge: true, uniqueKeys: false, customTags: [reference], logLevel: 'error' })),
  );
  if (!own) reading.unread.push(path);
  let all: Table = {};
  for (const entry of listOf(own?.include)) {
    const { local, remote, template, component, project } =
      typeof entry !== 'string' ? tableOf(entry) : ({ [URL.canParse(entry) ? 'remote' : 'local']: entry } as Table);
    if (typeof local === 'string' && local) {
      const matches = picomatch(posix.normalize(local).replace(/^\/(?=.)/, ''), { dot: true });
      for (const each of [...files.files.keys()].filter((file) => matches(file)))
        all = merged(all, await withIncludes(files, each, reading, seen));
    } else {
      const run = String(remote ?? template ?? component ?? project);
      reading.jobs.push({
        steps: [{ run, folder: '.', env: {}, outside: true, obstacle: 'it is included from elsewhere' }],
      });
    }
  }
  return merged(all, own ?? {});
}

/** Tables are merged key by key, and anything else is replaced. */
function merged(under: Table, over: Table, depth = 0): Table {
  const both = Object.entries(over).map(([key, value]) => {
    const areTables = depth < MAX_DEPTH && table.safeParse(value).success && table.safeParse(under[key]).success;
    return [key, areTables ? merged(tableOf(under[key]), tableOf(value), depth + 1) : value];
  });
  return { ...under, ...Object.fromEntries(both) };
}

function extended(all: Table, name: string, depth: number, above: string[] = []): Table {
  const job = tableOf(all[name]);
  const parents =
    depth < MAX_DEPTH
      ? listOf(job.extends)
          .map(String)
          .filter((each) => !above.includes(each))
      : [];
  return [...parents.map((parent) => extended(all, parent, depth + 1, [...above, name])), job].reduce((under, over) =>
    merged(under, over),
  );
}

function judgesChanges(name: string, job: Table): boolean {
  const refs = listOf(tableOf(job.only).refs ?? job.only);
  const rules = listOf(job.rules)
    .map(tableOf)
    .filter(({ when }) => when !== 'never');
  const isOccasional = ({ if: condition, when }: Table): boolean =>
    when === 'manual' || /^\$CI_COMMIT_TAG( *=~.*)?$|^[^|]*== *["']schedule["'][^|]*$/.test(String(condition));
  return (
    !judgesNothing(name) &&
    !judgesNothing(String(job.stage)) &&
    !job.environment &&
    job.when !== 'manual' &&
    job.allow_failure !== true &&
    !(refs.length > 0 && refs.every((ref) => ref === 'tags' || ref === 'schedules')) &&
    !(job.rules && rules.every(isOccasional))
  );
}

function jobsOf(all: Table, job: Table): CiJob[] {
  const script = linesOf(all, [job.before_script, job.script], 0).join('\n');
  const matrix = listOf(tableOf(job.parallel).matrix).map(tableOf);
  return (matrix.length > 0 ? matrix.flatMap(rowsOf) : [{}]).map((row) => {
    const env = variablesOf({ ...tableOf(job.variables), ...row });
    const values: Record<string, string> = { CI_PROJECT_DIR: '.', ...variablesOf(tableOf(all.variables)), ...env };
    const run = script.replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare, braced) =>
      Object.hasOwn(values, bare ?? braced) ? String(values[bare ?? braced]) : whole,
    );
    return {
      steps: [{ run, folder: '.', env }],
      obstacle: listOf(job.services).length > 0 ? NEEDS_SERVICES : undefined,
    };
  });
}

const rowsOf = (axes: Table): Table[] =>
  Object.entries(axes).reduce<Table[]>(
    (rows, [name, values]) =>
      rows.flatMap((row) => listOf(values).map((value) => ({ ...row, [name]: value }))).slice(0, 200),
    [{}],
  );

function variablesOf(variables: Table): Record<string, string> {
  const values = Object.entries(variables).map(
    ([name, value]) => [name, String(tableOf(value).value ?? value)] as const,
  );
  return Object.fromEntries(values.filter(([, value]) => !value.includes('$')));
}

function linesOf(all: Table, value: unknown, depth: number): string[] {
  if (depth > MAX_DEPTH || value === undefined || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((each) => linesOf(all, each, depth + 1));
  if (typeof value !== 'object') return [String(value)];
  const [name, ...keys] = listOf(tableOf(value)['!reference']).map(String);
  const target = name && keys.reduce<unknown>((found, key) => tableOf(found)[key], extended(all, name, 0));
  return linesOf(all, target, depth + 1);
}
