import { defuseBare } from './escape.js';
import { clip, oneLine, plain } from './text.js';

const SUBJECT = 72;
const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^()]{1,40}\))?(!?): *(\S.*)$/i;

const TYPE_BY_VERB: [RegExp, string][] = [
  [/^(fix|repair|correct|handle|prevent|resolve)/i, 'fix'],
  [/^(document|docs?\b)/i, 'docs'],
  [/^(tests?\b|(add|write) (a |unit )?tests?\b)/i, 'test'],
  [/^(refactor|rename|extract|simplify|move)/i, 'refactor'],
  [/^(add|implement|support|create|introduce|allow)/i, 'feat'],
];

/** A conventional message from what an agent proposed, with nothing in it that git, GitHub or CI would act on. */
export function commitMessage(agentMessage: string | undefined, taskTitle: string): string {
  const [first = '', ...rest] = clip(plain(agentMessage ?? '').trim(), 10_000).split('\n');
  const subject = defuseBare(conventional(oneLine(first) || clip(oneLine(taskTitle), 1000) || 'work on the task'));
  const short = shorten(subject);
  const body = bodyOf(short === subject ? rest : [subject.replace(CONVENTIONAL, '$4'), '', ...rest]);
  if (!body) return short;
  // A keyword that ends the subject would pair with a reference that starts the body.
  const joined = `${short}\n\n${body}`;
  return defuseBare(joined) === joined ? joined : `${short}\n\nSee ${body}`;
}

function conventional(subject: string): string {
  const [, type, scope = '', breaking = '', text = ''] = CONVENTIONAL.exec(subject) ?? [];
  if (type) return `${type.toLowerCase()}${scope}${breaking}: ${text}`;
  const guessed = TYPE_BY_VERB.find(([verb]) => verb.test(subject))?.[1] ?? 'chore';
  return `${guessed}: ${subject.replace(/^[A-Z](?=[a-z]+\b)/, (letter) => letter.toLowerCase())}`;
}

/** Cuts between words, unless the last one is long. */
const shorten = (subject: string): string =>
  subject.length <= SUBJECT ? subject : clip(subject, SUBJECT).replace(/(?<![: ]) +\S{0,15}…$/, '…');

function bodyOf(lines: string[]): string {
  const kept = lines
    .filter((line) => !/^\s*(nightshift-[\w-]+|[\w-]+-by)\s*:/i.test(line))
    // Git takes a divider or a scissors line for the end of the message, which would hide our trailers.
    .filter((line) => !/^\s*(---|\S -+ >8 -+)/.test(line));
  return defuseBare(kept.join('\n').trim())
    .split('\n')
    .map((line) => line.replace(/^([\w-]+)[ \t]*:(?=\s|$)/, '$1 -').trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n');
}
