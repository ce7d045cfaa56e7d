import { LRUCache } from 'lru-cache';
import { openBase } from '../../boundary/base.js';
import { TRAILERS } from '../../domain/markers.js';
import { git, type Repo } from '../../git/run.js';
import { clip, oneLine } from '../text.js';
import { type LintRules, readLintRules } from './commitlint.js';
import { type Form, type Parts, readSubject, TYPES } from './forms.js';

/** How a repository writes the subjects of its commits. */
export interface Habits extends Omit<LintRules, 'conventional'> {
  form: Form;
  /** The scopes, areas or tags that its history uses, the commonest first. */
  labels: string[];
  /** Its own conventional types, besides the usual ones. */
  ownTypes: string[];
  /** Recent subjects of its form. */
  examples: string[];
  /** Commitlint holds it to these. */
  linted: boolean;
}

const SAMPLE = 60;
/** A repository that has just taken up conventional subjects shows it in this many. */
const LATELY = 10;
/** Fewer subjects show no habit. The lack of one, as of a prefix or a scope, takes more to show. */
const ENOUGH = { toShow: 5, toLack: 10 };
const BOT = /\[bot\]|\bbot\b|dependabot|renovate|github-actions|weblate|transifex/i;
const ROUTINE = /^(revert|merge|fixup!|squash!|initial commit|(\S+: |\[\S+\] )?(release\b|v?\d+\.\d+))/i;

const learnt = new LRUCache<string, Habits>({ max: 8 });

/** From the history and the commitlint configuration at `commit`, which is an object id. */
export async function readHabits(repo: Repo, commit: string): Promise<Habits> {
  const key = `${commit} ${repo.repo}`;
  const habits =
    learnt.get(key) ??
    learnHabits(...(await Promise.all([subjectsByPeople(repo, commit), openBase(repo, commit).then(readLintRules)])));
  learnt.set(key, habits);
  return habits;
}

/** Bots and earlier nights say nothing of what the maintainers like. */
async function subjectsByPeople(repo: Repo, commit: string): Promise<string[]> {
  const notOurs = ['--invert-grep', '--fixed-strings', `--grep=${TRAILERS.key}: `];
  const flags = ['--no-merges', '--no-show-signature', '--encoding=UTF-8', '--max-count=500', '--format=%an%x00%s'];
  return (await git(repo, ['log', ...flags, ...notOurs, commit, '--']))
    .split('\n')
    .map((line) => line.split('\0'))
    .flatMap(([author = '', subject = '']) => (BOT.test(author) || ROUTINE.test(subject) ? [] : oneLine(subject) || []))
    .slice(0, SAMPLE);
}

/** `subjects` are newest first. Where they show no habit, subjects are conventional. */
export function learnHabits(subjects: string[], lint?: LintRules): Habits {
  const { conventional, ...rules }: LintRules = lint ?? { conventional: false };
  const all = subjects.map((subject) => ({ subject, ...readSubject(subject, rules.types) }));
  const form = conventional ? 'conventional' : formOf(all);
  const own = all.filter((parts) => parts.form === form);
  const labels = commonest(own.flatMap(({ label }) => label ?? []));
  const otherPrefixes = all.flatMap(({ form, label = '' }) => (form === 'area' && /^[a-z]+$/.test(label) ? label : []));
  return {
    ...rules,
    form,
    labels,
    ownTypes: form === 'conventional' ? commonest(otherPrefixes, 3).filter((type) => !TYPES.includes(type)) : [],
    capital: rules.capital ?? capitalOf(own),
    scope: rules.scope ?? (!rules.scopes && own.length >= ENOUGH.toLack && labels.length === 0 ? 'never' : undefined),
    examples:
      own.length < ENOUGH.toShow
        ? []
        : own.slice(0, 8).map(({ subject }) => clip(subject.replace(/ \(#\d+\)$/, ''), 100)),
    linted: lint !== undefined,
  };
}

function formOf(all: Parts[]): Form {
  const share = (wanted: Form, among = all): number =>
    among.filter(({ form }) => form === wanted).length / among.length;
  if (all.length < ENOUGH.toShow) return 'conventional';
  // An area may be called `docs` or `test`, and then looks like a type.
  if (share('area') > share('conventional') && share('area') + share('conventional') > 0.5) return 'area';
  if (share('tag') > 0.5) return 'tag';
  const isConventional = share('conventional') >= 1 / 3 || share('conventional', all.slice(0, LATELY)) > 0.5;
  return isConventional || all.length < ENOUGH.toLack ? 'conventional' : 'plain';
}

function capitalOf(own: Parts[]): boolean | undefined {
  const words = own.filter(({ text }) => /^[A-Za-z][a-z]+ /.test(text));
  const share = words.filter(({ text }) => /^[A-Z]/.test(text)).length / words.length;
  return words.length < ENOUGH.toShow || (share > 1 / 3 && share < 2 / 3) ? undefined : share > 0.5;
}

function commonest(words: string[], least = 1): string[] {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts]
    .filter(([, count]) => count >= least)
    .sort(([, a], [, b]) => b - a)
    .map(([word]) => word);
}

const FORM_WORDS: Record<Form, string> = {
  conventional: 'A conventional subject, such as `fix: keep trailing commas`',
  area: 'The package or area, a colon, and what the commit does',
  tag: 'A tag in square brackets, and what the commit does',
  plain: 'What the commit does, in the imperative and with no type or prefix',
};

export const maxSubjectOf = ({ maxSubject = 72 }: Habits): number => Math.min(maxSubject, 72);

/** What an implementer is told of them. */
export function describeHabits(habits: Habits): string {
  const { form, types, scope, examples } = habits;
  const labels = (habits.scopes ?? habits.labels).slice(0, 20).join(', ');
  return [
    `${FORM_WORDS[form]}. At most ${maxSubjectOf(habits)} characters.`,
    form === 'conventional' && types && `Types: ${types.join(', ')}`,
    form === 'conventional' && scope && (scope === 'always' ? 'It needs a scope.' : 'It has no scope.'),
    labels && `${{ conventional: 'Scopes', area: 'Areas', tag: 'Tags', plain: '' }[form]} in use: ${labels}`,
    examples.length > 0 && `Recent subjects:\n${examples.join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n');
}
