/** `fix(parser): text`, `net/http: text`, `[Fix] text`, or the text alone. */
export type Form = 'conventional' | 'area' | 'tag' | 'plain';

export interface Parts {
  form: Form;
  type?: string;
  /** Its scope, area or tag. */
  label?: string;
  breaking?: boolean;
  text: string;
}

export const TYPES = ['feat', 'fix', 'perf', 'refactor', 'revert', 'docs', 'test', 'build', 'ci', 'style', 'chore'];

const CONVENTIONAL = /^([a-z]{1,20})(?:\(([^()]{1,40})\))?(!?): *(\S.*)$/i;
const AREA = /^(?![A-Z]+-\d)([\w.][\w./*{},-]{0,59}(?:, [\w./-]{1,30}){0,3}): +(\S.*)$/;
const TAG = /^\[(?![A-Z]+-\d|#?\d)([^\]]{1,30})\]:? +(\S.*)$/;

/** A ticket's number is neither an area nor a tag, since a night has none to give. */
export function readSubject(subject: string, moreTypes: string[] = []): Parts {
  const [, word = '', scope, breaking, rest = ''] = CONVENTIONAL.exec(subject) ?? [];
  const type = word.toLowerCase();
  if (TYPES.includes(type) || moreTypes.includes(type))
    return { form: 'conventional', type, label: scope, breaking: breaking === '!', text: rest };
  const [area, tag] = [AREA.exec(subject), TAG.exec(subject)];
  const [, label, text = subject] = area ?? tag ?? [];
  return { form: area ? 'area' : tag ? 'tag' : 'plain', label, text };
}
