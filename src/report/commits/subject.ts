import { posix } from 'node:path';
import { isTestFile } from '../../boundary/test-files.js';
import { defuseBare } from '../escape.js';
import { clip, oneLine } from '../text.js';
import { type Parts, readSubject } from './forms.js';
import { type Habits, maxSubjectOf } from './habits.js';

/** A repository's habits, and the paths that a change touches. */
export interface Style {
  habits: Habits;
  paths: string[];
}

/** A subject as the repository would write it. `cut` is the whole text of one that was too long. */
export function styleSubject(proposed: string, style: Style): { subject: string; cut?: string } {
  const { habits } = style;
  const line = defuseBare(clip(oneLine(proposed), 1000));
  const given = readSubject(line, [...(habits.types ?? []), ...habits.ownTypes]);
  // A prefix of another form than the repository's is part of what the subject says.
  const parts: Parts = given.type || given.form === habits.form ? given : { form: 'plain', text: line };
  const prefix = PREFIXES[habits.form](parts, style);
  const said = !prefix && parts.type === 'fix' && FAULT.test(parts.text) ? `fix ${parts.text}` : parts.text;
  const text = inCase(said.replace(/(?<=\w)\.$/, ''), parts, habits);
  const subject = defuseBare(prefix + text);
  const most = maxSubjectOf(habits);
  return subject.length <= most ? { subject } : { subject: shorten(subject, most), cut: text };
}

// Without its type, `fix: crash on empty input` would promise a crash.
const FAULT =
  /^(an?|the|crash|panic|typos?|bugs?|race|(memory )?leak|errors?|regression|deadlock|off-by-one|wrong|incorrect|missing|broken|flaky|infinite)\b/i;

const PREFIXES: Record<Habits['form'], (parts: Parts, style: Style) => string> = {
  conventional(parts, style) {
    const scope = scopeOf(parts, style);
    return `${allowedType(typeOf(parts), style.habits)}${scope ? `(${scope})` : ''}${parts.breaking ? '!' : ''}: `;
  },
  area(parts, { habits: { labels }, paths }) {
    const named = parts.form === 'area' || labels.includes(parts.label ?? '');
    const area = named ? parts.label : (areaOf(paths, labels) ?? parts.label ?? nameOf(paths));
    return area ? `${area}: ` : '';
  },
  tag(parts, { habits: { labels } }) {
    const type = typeOf(parts);
    const wanted = [type, `${type}s`, ...(TAGS[type] ?? []), parts.label?.toLowerCase()];
    const tag = parts.form === 'tag' ? parts.label : labels.find((label) => wanted.includes(label.toLowerCase()));
    return tag ? `[${tag}] ` : '';
  },
  plain: () => '',
};

const TAGS: Record<string, string[]> = {
  feat: ['new', 'feature', 'add'],
  fix: ['bug', 'bugfix'],
  docs: ['doc'],
  perf: ['performance'],
  chore: ['meta'],
};

const TYPE_BY_VERB: [RegExp, string][] = [
  [/^(fix|repair|correct|handle|prevent|resolve)/i, 'fix'],
  [/^(document|docs?\b)/i, 'docs'],
  [/^(tests?\b|(add|write) (a |unit )?tests?\b)/i, 'test'],
  [/^(refactor|rename|extract|simplify|move)/i, 'refactor'],
  [/^(add|implement|support|create|introduce|allow)/i, 'feat'],
];

/** Its own type, or else a guess from its first word. */
export const typeOf = ({ type, text }: Parts): string =>
  type ?? TYPE_BY_VERB.find(([verb]) => verb.test(text))?.[1] ?? 'chore';

function allowedType(type: string, { types }: Habits): string {
  if (!types) return type;
  const nearest = [type, ...(TAGS[type] ?? []), 'chore', 'refactor', 'fix'];
  return nearest.find((each) => types.includes(each)) ?? types[0] ?? type;
}

function scopeOf({ label }: Parts, { habits: { scope, scopes, labels }, paths }: Style): string | undefined {
  if (scope === 'never') return undefined;
  if (label && (!scopes || label.split(/ ?[,/] ?/).every((each) => scopes.includes(each)))) return label;
  if (scope !== 'always') return undefined;
  return areaOf(paths, scopes ?? labels) ?? (scopes ? undefined : nameOf(paths));
}

/** The area, among those in use, that holds the whole change. Where areas are paths, as in Go, any folder is one. */
function areaOf(paths: string[], known: string[]): string | undefined {
  const shared = sharedPath(paths);
  const folder = shared.slice(0, subjectPaths(paths).length === 1 ? -1 : undefined).join('/');
  if (folder && known.filter((area) => area.includes('/')).length > known.length / 3) return folder;
  const names = shared.map((name) => posix.parse(name).name).reverse();
  return [folder, ...names, 'all'].find((name) => known.includes(name));
}

const nameOf = (paths: string[]): string | undefined => posix.parse(sharedPath(paths).at(-1) ?? '').name || undefined;

/** Tests go with the code that they test. */
function subjectPaths(paths: string[]): string[] {
  const code = paths.filter((path) => !isTestFile(path));
  return code.length > 0 ? code : paths;
}

function sharedPath(paths: string[]): string[] {
  const [first = [], ...others] = subjectPaths(paths).map((path) => oneLine(path).split('/'));
  const end = first.findIndex((name, at) => others.some((other) => other[at] !== name));
  return end === -1 ? first : first.slice(0, end);
}

/** Only an ordinary word changes its case, and never a name such as `README` or `parseDate`. */
function inCase(text: string, { type }: Parts, { form, capital, linted }: Habits): string {
  if (capital) return text.replace(/^[a-z](?=[a-z-]*(?: |$))/, (letter) => letter.toUpperCase());
  if (capital === undefined && (type || form !== 'conventional')) return text;
  const lower = text.replace(/^[A-Z](?=[a-z-]*(?: |$))/, (letter) => letter.toLowerCase());
  // Commitlint lets a name keep its capital only in quotes.
  return linted && capital === false ? lower.replace(/^[A-Z]\S*/, '`$&`') : lower;
}

/** Ends after a clause where one fits, else between words, unless the last one is long. */
function shorten(subject: string, most: number): string {
  const clause = /^(.{30,})(?:[;.] | [—–] | - | \(|,? (?:so|because|since|which) )/.exec(
    subject.slice(0, most + 3),
  )?.[1];
  const isWhole = clause && clause.length <= most && !/\([^)]*$/.test(clause) && clause.split('`').length % 2 === 1;
  return isWhole ? clause.replace(/,$/, '') : clip(subject, most).replace(/(?<![: ]) +\S{0,15}…$/, '…');
}
