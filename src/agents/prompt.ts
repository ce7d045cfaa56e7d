import { readFileSync } from 'node:fs';
import type { Briefing } from '../domain/briefing.js';
import { measuredBy } from '../domain/objective.js';
import type { ProposeOrder } from '../domain/proposals.js';
import { diffOfPaths } from '../git/diff.js';
import { packageFile } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { loadBuilders } from '../project/install-snapshot.js';

/** Text for each `{{name}}`. A paragraph with an empty one is left out. */
type Values = Record<string, string | undefined>;

const MAX_DIFF_LENGTH = 60_000;

export async function writePrompt(profile: Profile, briefing: Briefing, interrupted = false): Promise<string> {
  const { step } = briefing;
  if (step === 'ping') return render(step, {});
  const { instructions } = profile.settings;
  const own = [instructions.all, instructions[step]].filter(Boolean).join('\n\n');
  const cutOff = interrupted || ('interrupted' in briefing && briefing.interrupted === true);
  return render(step, { ...(await valuesOf(profile, briefing)), instructions: own, interrupted: when(cutOff) });
}

async function valuesOf(profile: Profile, briefing: Exclude<Briefing, { step: 'ping' }>): Promise<Values> {
  const shared = { allowed: listed(briefing.allowed), checks: listed(briefing.checks) };
  if (briefing.step === 'propose') return { ...shared, ...proposeValues(briefing) };
  if (briefing.step === 'plan') {
    const { tasks, setup, checks } = briefing;
    return {
      ...shared,
      tasks: fence(tasks.map((task) => JSON.stringify(task)).join('\n')),
      setup: listed(setup),
      noSetup: when(setup.length === 0),
      noChecks: when(checks.length === 0),
    };
  }
  const { task, base } = briefing;
  const facts = {
    ...shared,
    base,
    number: String(task.number),
    task: fence(`${task.title}\n\n${task.body}`.trim()),
    doneCheck: fence(briefing.doneCheck),
    command: fence(briefing.command),
    instruction: fence(briefing.instruction),
    taskFiles: listed(briefing.taskFiles),
    mayChangeDependencies: when(briefing.mayChangeDependencies === true),
  };
  if (briefing.step === 'implement' || briefing.step === 'fix') {
    return {
      ...facts,
      [`reason-${briefing.reason}`]: when(true),
      feedback: fence(briefing.feedback),
      findings: fence(briefing.findings?.map((finding) => JSON.stringify(finding)).join('\n')),
      attempts: listed(briefing.attempts),
      builders: listed(await loadBuilders(profile)),
      units: listed(briefing.units),
    };
  }
  const { head, taskBase, editedTests } = briefing;
  const diff = editedTests.length > 0 ? await diffOfPaths(profile, taskBase, head, editedTests) : '';
  return {
    ...facts,
    head,
    [`scope-${briefing.scope}`]: when(true),
    fixing: listed(briefing.fixing ?? []),
    editedTests: listed(editedTests),
    noTestEdits: when(editedTests.length === 0),
    testDiff: fence(
      diff.length > MAX_DIFF_LENGTH ? `${diff.slice(0, MAX_DIFF_LENGTH)}\n[cut: read the rest with git diff]` : diff,
    ),
    decisions: listed(briefing.decisions),
    dismissed: listed(briefing.dismissed),
    refused: listed(briefing.refused ?? []),
  };
}

const when = (condition: boolean): string => (condition ? 'yes' : '');

/** `{{name}}` is a value, `{{?name}}` only a condition, and `{{>name}}` a shared part. Values are never read as templates. */
function render(name: string, values: Values): string {
  const template = readFileSync(packageFile('src', 'agents', 'prompts', `${name}.md`), 'utf8');
  const slot = /\{\{(\??)([\w-]+)\}\}/g;
  const paragraphs = template
    .trim()
    .split(/(?:\r?\n){2,}/)
    .map((paragraph) => {
      const part = paragraph.match(/^\{\{>([\w-]+)\}\}$/)?.[1];
      if (part) return render(`parts/${part}`, values);
      if ([...paragraph.matchAll(slot)].some(([, , key = '']) => !values[key])) return '';
      return paragraph.replace(slot, (_, condition, key) => (condition ? '' : (values[key] ?? '')));
    });
  return paragraphs.filter(Boolean).join('\n\n');
}

/** Fences text as data. The fence is longer than any run of backticks inside, so the text cannot close it. */
export function fence(text: string | undefined): string {
  if (!text) return '';
  let longest = 2;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  const marks = '`'.repeat(longest + 1);
  return `${marks}text\n${text}\n${marks}`;
}

export const listed = (lines: string[]): string => fence(lines.join('\n'));

const asLines = (entries: object[]): string | undefined =>
  fence(entries.map((each) => JSON.stringify(each)).join('\n'));

/** The values of `propose.md`. */
function proposeValues(order: ProposeOrder): Record<string, string | undefined> {
  const shared = { [order.about]: 'yes', most: String(order.most) };
  if (order.about === 'ideas') {
    const invent = order.ideas.length === 0 ? 'yes' : '';
    return { ...shared, rawIdeas: asLines(order.ideas), invent, knownIdeas: listed(order.avoid) };
  }
  const { goal, measure, target, current, gap, noise, levers, questions, traps } = order.objective;
  return {
    ...shared,
    objective: fence(JSON.stringify({ goal, measure, target, current, gap, noise }, null, 1)),
    tried: asLines(levers.slice(-200).map(({ key: _key, task: _task, ...lever }) => lever)),
    questions: listed(questions),
    traps: listed(traps),
    measureFiles: listed(measuredBy(order.objective)),
    spentDirections: listed(order.avoid),
  };
}

/** What a `command` agent is given beside the prompt. */
export const proposeRequest = ({ checks: _checks, allowed: _allowed, ...order }: ProposeOrder): object => order;
