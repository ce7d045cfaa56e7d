import type { TaskRecord } from '../../domain/record.js';
import type { Parts } from '../commits/forms.js';
import { uncovered } from '../words.js';

/** Whether a box of a template may be ticked, given its words and the heading that it is under. */
export type IsShown = (label: string, heading: string) => boolean;

// Each pattern is a box's whole text. So a box that says anything more, or that only a person can answer, stays empty.

const BY_AI =
  /^(this (pr|pull request|change) )?(includes|contains|uses) (ai|llm)[- ](generated|assisted|written) (code|content|changes)$|^(this (pr|pull request|change) (was|is) )?(written|generated|created|made) (by|with) (an )?(ai|llm)( tools?| assistance| agent)?$|^i (have )?used (an )?(ai|llm)( tools?| assistance)?$/;
const TESTS_PASS =
  /^(all )?(the )?(new and existing |existing )?tests (pass|passed|are passing)( locally)?( with my changes)?$/;
const COMMAND_PASSES = /^`([^`]+)` (?:passes|passed|succeeds)(?: locally)?$|^(?:i )?(?:ran|have run) `([^`]+)`$/i;
const TESTS_ADDED =
  /^(i have |i've |i )?added( or updated|\/updated)? tests( (for|to cover) (my|the|these) changes?| that prove my fix is effective or that my feature works)?$|^tests (are |were |have been )?added( or updated|\/updated)?$/;
const TYPE_WORDS: Record<string, RegExp> = {
  fix: /^(bug ?fix|fix)$/,
  feat: /^(new )?feat(ure)?$/,
  docs: /^(docs|documentation)( update)?$/,
  perf: /^performance( improvement)?$/,
  refactor: /^refactor(ing)?$/,
};
/** An aside that asks for less than the box does. */
const LENIENCY = / \((or|if|where|when) [^()]*\)$/i;

/** The boxes that the record bears out. `title` gives the type of the change. */
export function boxesShownBy(task: TaskRecord, title: Parts): IsShown {
  const receipt =
    task.status === 'done' && !uncovered(task) && task.evidence !== 'unverified' ? task.receipt : undefined;
  const checks = receipt?.runs.filter(({ role }) => role === 'check' || role === 'done-check') ?? [];
  const allPass = checks.every(({ result }) => result === 'green') && receipt?.notVerified.length === 0;
  return (label, heading) => {
    const written = label
      .replace(/[*_]{2}|\.$/g, '')
      .replace(LENIENCY, '')
      .trim();
    const words = written.toLowerCase().replace(/^[^a-z`]+/, '');
    const command = COMMAND_PASSES.exec(written)?.slice(1).join('');
    if (command) return checks.some((run) => run.command === command && run.result === 'green');
    if (TESTS_PASS.test(words)) return allPass && checks.some(({ tests }) => tests && tests.passed > 0);
    // The test that proves it may be an old one that was edited.
    if (TESTS_ADDED.test(words)) return Boolean(receipt?.provenBy) && (words.includes('updated') || !task.testEdits);
    if (BY_AI.test(words)) return true;
    const kind = words.replace(/ \(non-breaking change (which|that) (fixes an issue|adds functionality)\)$/, '');
    return /\b(type|kind)s?\b/i.test(heading) && !title.breaking && TYPE_WORDS[title.type ?? '']?.test(kind) === true;
  };
}
