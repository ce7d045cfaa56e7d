export const anyOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().replace(/\s*\n\s*/g, '|')})$`, 'u');

const DONE = anyOf(`
  done|complete|completed|finished|released|shipped|implemented|fixed|resolved|closed|merged|delivered|landed
  archived|cancell?ed|dropped|rejected|abandoned|obsolete|superseded|wontfix|won t (?:do|fix)|not planned
  not doing|do(?:n t| not) do
  erledigt|fertig|terminée?s?|fait|hecho|completad[oa]s?|concluíd[oa]s?|feito|готово|сделано|выполнено
  已?完成|已取消|已实现|完了|対応済み?|완료`);

const GROUP = anyOf(`
  |to ?dos?(?: md)?|to be done|not done|backlog|road ?map|plans?|planned|open|pending|doing|progress|wip|active|now|next(?: up| steps)?
  up next|later|soon|someday|maybe|future|upcoming|ideas|wish ?list|inbox|bugs|fixes|issues|improvements|enhancements|misc|other
  tonight|today|remaining|ready|review|nice to have|(?:high|medium|low|top)(?: priority)?|priority|critical|p
  (?:short|medium|mid|long|near) term|待办(?:事项)?|进行中`);

// These are names of features too, so each counts only as a whole heading.
const ARCHIVE = anyOf('(?:tasks? )?archives?');
const LOG = anyOf('(?:(?:version|release|revision|change) )?history|change ?log');

const NEVER_TASKS = anyOf(`
  legend|(?:status|task|priority|symbol) (?:legend|key)|(?:acceptance|success|exit|completion) criteria|definition of done|done when
  non goals|out of scope|(?:(?:new )?(?:task|item|entry) )?template|example|状态说明|图例|凡例|验收标准`);

const BACKGROUND = anyOf(`
  (?:\\S+ )?notes?|references?|see also|related(?: \\S+)?|(?:\\S+ )?(?:links|resources|principles|decisions|metrics)|overview|context
  background|summary|about|introduction|motivation|vision|examples|format|conventions|guidelines|rules|usage|licen[sc]e
  (?:how to )?contribut\\S+|credits|feedback|disclaimer|risks|files|(?:current|project) (?:state|status)|status|tech stack|相关文档
  key|acceptance|(?:table of )?contents|toc|how to use(?: this \\S+)?`);

const FILLER =
  /^(?:recently|already|all|what|s|is|in|on|the|tasks?|items?|features?|work|things|list|version|v|x|milestones?)$/;

const WHEN = /(?<=done|ed) (?:this|last|today|yesterday|so far|since|in|on)(?: \S+){0,2}\s*$/i;

export const DONE_SIGN = /[✅✔✓☑☒❌🚫]/u;

// "80% complete" and "3/5 done".
const PARTLY = /(?<![\d.])\d\d?(?:\.\d+)?\s?%|(?<![\d/])(\d+) ?(?:\/|of) ?(?!\1\b)\d+ (?:tasks |items )?\p{L}/u;

export const clausesOf = (text: string): string[] =>
  text.slice(0, 300).split(/[()[\]（）:：,|]|\s[-–—]\s|\p{Extended_Pictographic}/u);

/** Whether a heading, label or status says "finished": as a whole, or in a bracket or after a dash. */
export const saysDone = (text: string): boolean =>
  ARCHIVE.test(words(withoutRemark(text)).join(' ')) ||
  clausesOf(text).some((part) => DONE.test(gist(part.replace(WHEN, ''))) && !PARTLY.test(part));

/** A heading under which plain items tell of the past. */
export const isLog = (text: string): boolean => LOG.test(words(withoutRemark(text)).join(' '));

/** A heading that only sorts tasks, such as "High priority". */
export const isGroup = (text: string): boolean => GROUP.test(gist(withoutRemark(text)));

/** A heading whose checkboxes are no tasks, but explain or describe them. */
export const holdsNoTasks = (text: string): boolean => NEVER_TASKS.test(words(withoutRemark(text)).join(' '));

/** A heading under which only a checkbox is a task. */
export const isBackground = (text: string): boolean => BACKGROUND.test(words(withoutRemark(text)).join(' '));

const withoutRemark = (text: string): string => text.slice(0, 300).replace(/\(.*\)/, '');
export const words = (text: string): string[] => text.toLowerCase().match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
const gist = (text: string): string =>
  words(text)
    .filter((word) => !FILLER.test(word))
    .join(' ');
