import type { Baseline, CheckRun } from '../domain/evidence.js';
import { leftToCiLines } from '../domain/left-to-ci.js';
import type { NightRecord } from '../domain/record.js';
import { code, inline, pastable } from './escape.js';
import { bullets, fence, type Maybe, needsFence, paragraphs, present, verbatim } from './markdown.js';
import { outlookLine } from './outlook.js';
import { plain } from './text.js';
import { duration, exitOf, firstOf, RESULT_WORDS, shortCommit, testCounts } from './words.js';

/** The log's Setup section. */
export function setupSection({ setup, agents }: NightRecord): string {
  const { sandbox, base, project, preflight, baseline, looked } = setup;
  const checks = project.checks
    .filter(({ why }) => !why)
    .map(({ run, where }) => `${code(run)}${where === 'ci' ? ' (left to CI)' : ''}`);
  const leftToCi = leftToCiLines({ ...project, checks: project.checks.filter(({ why }) => why) });
  const verdicts = preflight.map(
    ({ verdict, text, repair }) =>
      `${verdict === 'ok' ? verdict : `**${verdict}**`}: ${inline(text)}${repair ? ` → ${pastable(repair)}` : ''}`,
  );
  const runnable = [
    ...[...project.setup, ...project.prepare, ...project.format, ...project.checks.map(({ run }) => run)],
    ...preflight.flatMap(({ repair }) => repair ?? []),
  ];
  const standIn = agents.standIn ? `, ${inline(agents.standIn)} stands in` : '';
  const settings = plain(setup.settings).trim();
  return paragraphs([
    !sandbox && '**The sandbox is off:** agents, setup and checks run with all of your own access.',
    bullets([
      `**Base:** ${code(base.branch)} at ${code(shortCommit(base.commit))}`,
      `**Agents:** ${inline(agents.implementer)} implements, ${inline(agents.reviewer)} reviews${standIn}`,
      looked.length > 0 && `**Backlog:** ${firstOf(looked, 20, (place) => inline(place)).join(', ')}`,
      commands('Setup', project.setup),
      commands('Prepare', project.prepare),
      commands('Format', project.format),
      `**Checks:** ${checks.join(', ') || 'none found'}`,
      leftToCi.length > 0 && `**Left to CI:**\n${bullets(leftToCi.map((line) => inline(line)))}`,
      baseline ? baselineItem(baseline) : '**Baseline:** no result',
      verdicts.length > 0 && `**Preflight:**\n${bullets(verdicts)}`,
      settings && `**Settings in force:**\n${fence(settings, 'yaml')}`,
    ]),
    ...[...new Set(runnable)].filter(needsFence).map((text) => verbatim('With its lines:', text)),
  ]);
}

const commands = (label: string, all: string[]): Maybe => all.length > 0 && `**${label}:** ${all.map(code).join(', ')}`;

function baselineItem({ runs, givenUp = [], outlook, unusable }: Baseline): string {
  const lines = bullets([
    unusable && `**unusable**: ${inline(unusable.text)} → ${pastable(unusable.repair)}`,
    ...[...runs, ...givenUp].map(baselineRun),
    runs.length > 0 && outlook && inline(outlookLine(outlook)),
  ]);
  return lines ? `**Baseline:**\n${lines}` : '**Baseline:** nothing to run';
}

function baselineRun(run: CheckRun): string {
  const facts = present([exitOf(run), duration(run.ms), testCounts(run)]).join('; ');
  const failing = firstOf(run.failures, 10, (name) => `failing: ${inline(name, 200)}`);
  const failures = bullets([...failing, run.log && `output: ${code(run.log)}`]);
  return present([`${code(run.command)} ${RESULT_WORDS[run.result]} (${facts})`, failures]).join('\n');
}
