import { readFileSync } from 'node:fs';
import type { Briefing } from '../domain/briefing.js';
import { diffOfPaths } from '../git/patch.js';
import { packageFile } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { loadBuilders } from '../project/ground.js';
import { fence, listed } from './fence.js';
import { proposeValues } from './propose.js';

/** Text for each `{{name}}`. A paragraph with an empty one is left out. */
type Values = Record<string, string | undefined>;

const LONGEST_DIFF = 60_000;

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
      diff.length > LONGEST_DIFF ? `${diff.slice(0, LONGEST_DIFF)}\n[cut: read the rest with git diff]` : diff,
    ),
    decisions: listed(briefing.decisions),
    settled: listed(briefing.settled),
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
