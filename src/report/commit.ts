import { defuseBare } from './defuse.js';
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
  const body = [...(subject.length > SUBJECT ? [subject.replace(CONVENTIONAL, '$4'), ''] : []), ...rest]
    .filter((line) => !/^\s*(nightshift-[\w-]+|[\w-]+-by)\s*:/i.test(line))
    // Git takes a divider or a scissors line for the end of the message, which would hide our trailers.
    .filter((line) => !/^(---|\S -+ >8 -+|diff -|Index: )/.test(line))
    .map((line) => line.trimEnd())
    .join('\n');
  const message = `${shorten(subject)}\n\n${body.trim().replace(/\n{3,}/g, '\n\n')}`;
  const [head = '', ...lines] = defuseAcross(message).split('\n');
  return [head, ...lines.map((line) => line.replace(/^([\w-]+)[ \t]*:(?!\/\/)[ \t]*/, '$1 - ').trimEnd())]
    .join('\n')
    .trimEnd();
}

function conventional(subject: string): string {
  const [, type, scope = '', breaking = '', text = ''] = CONVENTIONAL.exec(subject) ?? [];
  if (type) return `${type.toLowerCase()}${scope}${breaking}: ${text}`;
  const guessed = TYPE_BY_VERB.find(([verb]) => verb.test(subject))?.[1] ?? 'chore';
  return `${guessed}: ${subject.replace(/^[A-Z](?=[a-z]+\b)/, (letter) => letter.toLowerCase())}`;
}

/** Cuts between words, unless that would lose most of it. */
const shorten = (subject: string): string =>
  clip(subject, SUBJECT).replace(subject.length > SUBJECT ? /(?<!:) \S{0,15}…$/ : /^$/, '…');

/** A keyword that ends the subject would pair with a reference that starts the body, and the subject cannot grow. */
function defuseAcross(message: string): string {
  const end = message.indexOf('\n');
  const [subject, body] = [message.slice(0, end), defuseBare(message.slice(end).trimStart())];
  const joined = `${subject}\n\n${body}`;
  return defuseBare(joined).startsWith(`${subject}\n`) ? joined : `${subject}\n\nSee ${body}`;
}
