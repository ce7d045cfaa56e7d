import type { Entry } from './entry.js';
import { anyOf, clausesOf, DONE_SIGN, saysDone, words } from './words.js';

/** `aside`: not finished, and not to be started. */
export type State = 'open' | 'aside' | 'done' | 'unknown';

const HOLD = `on hold|hold|paused|blocked|waiting|deferred|postponed|parked|suspended|stalled|shelved|icebox|snoozed|not now`;

const ASIDE = anyOf(`
  (?:${HOLD}|awaiting|held|frozen|on ice|not ready|duplicate|invalid|declined|skip(?:ped)?|deprecated|removed|n a)(?: .*)?
  needs? (?:more )?(?:info|information|input|decision|design|discussion|approval|review|triage)
  pending (?!implementation|start|work|tasks?$).+|do(?:n t| not) (?:start|touch|work on)(?: .*)?
  (?:in|under|ready for) (?:code )?review|review|out of scope|暂停|搁置|保留|阻塞|pausiert|en pause|en attente|en espera|отложено`);

const OPEN = anyOf(`
  to ?do|to be done(?: .*)?|open|new|pending|planned|backlog|ready|next|queued|proposed|approved|accepted|draft|active|wip|doing|started
  in progress|ongoing|not (?:yet )?(?:started|done|implemented|completed?)(?: yet)?|not yet|incomplete|no
  partial(?:ly .*)?|partly .*|待办|进行中|未开始|未着手`);

const PAUSE_SIGN = /[⏸⛔🛑🧊💤]|:pause_button:/u;
const HOLD_HEADING = anyOf(`(?:${HOLD})(?: tasks| items)?|(?:waiting (?:on|for)|blocked (?:on|by))(?: .*)?`);

/** What the value of a status field or cell says. Its first words count most, and words more than signs. */
export function stateOf(status: string): State {
  const clauses = clausesOf(status).filter((clause) => /\p{L}/u.test(clause));
  const has = (pattern: RegExp): boolean => clauses.some((clause) => pattern.test(words(clause).join(' ')));
  if (saysDone((clauses[0] ?? '').replace(/ (?:by|in|on|via) .*/, ''))) return 'done';
  if (has(ASIDE) || PAUSE_SIGN.test(status)) return 'aside';
  // "✅ Ready" may be ready to use, or ready to start.
  if (has(OPEN)) return /[✅✔✓☑]/u.test(status) ? 'aside' : 'open';
  if (saysDone(status) || DONE_SIGN.test(status)) return 'done';
  if (/^\s*(?:\[x\]|100\s?%|:(?:white|heavy)_check_mark:)/i.test(status)) return 'done';
  return /^[\s–—-]*$|^\[ \]$|^[☐⬜🚧]|^\d\d?\s?%/u.test(status) ? 'open' : 'unknown';
}

/** What a status makes of its entry. */
export function byStatus(status = '', state = stateOf(status)): Pick<Entry, 'aside' | 'status'> {
  const shown = status.slice(0, 100);
  if (state === 'aside') return { aside: `Its status is "${shown}"` };
  return state === 'unknown' ? { status: shown } : {};
}

/** A heading, label or remark that says "not now", as a whole. */
export const saysHold = (text: string): boolean => HOLD_HEADING.test(words(text.slice(0, 300)).join(' '));

/** What a title's own remark makes of its entry: `(on hold)`, `[BLOCKED]`, `— deferred`, `#waiting`. */
export function byRemark(title: string): Pick<Entry, 'aside'> {
  const remarks = title
    .replace(/`[^`]*`/g, '')
    .matchAll(/^[[(]([^\])]+)[\])]|^([A-Z ]{4,10}):|[[(]([^[\]()]+)[\])]\.?$| [-–—] ([\p{L} ]+)$|\s[#@]([\w-]+)/gu);
  const hold =
    [...remarks]
      .map((match) => match.slice(1).find(Boolean) ?? '')
      .find((remark) => saysHold(remark.replace(/:.*/, ''))) ?? /^⏸/u.exec(title)?.[0];
  return hold ? { aside: `It is marked "${hold.slice(0, 100)}"` } : {};
}

/** Whether a line names a status and nothing else, as a legend's lines do. */
export const isStatusName = (text: string): boolean => {
  const name = words(clausesOf(text).find((clause) => /\p{L}/u.test(clause)) ?? '').join(' ');
  return OPEN.test(name) || HOLD_HEADING.test(name) || saysDone(name);
};
