import type { CheckRun } from '../domain/evidence.js';
import type { TaskRecord } from '../domain/record.js';
import { cellCode, code, inline, opening } from './escape.js';
import { bullets, type Maybe, table } from './markdown.js';
import { duration, firstOf, RESULT_WORDS, testCounts, uncovered } from './words.js';

const ROLES: Record<CheckRun['role'], string> = {
  setup: 'setup',
  prepare: 'prepare',
  check: 'check',
  'done-check': 'done-check',
  proof: "proof, on the base's code",
  'base-tests': "the base's tests, on this code",
};
export const BEYOND = 'whatever these commands do not exercise.';
export const MAX_RUNS = 40;
export const RUN_COLUMNS = ['Command', 'Run as', 'Result', 'Exit status', 'Duration', 'Tests'];

/** How a task was verified, as Markdown blocks. */
export function receiptBlocks(task: TaskRecord): Maybe[] {
  const { receipt, head = '', doneCheck } = task;
  const goal = doneCheck && `Done-check: ${inline(doneCheck)}`;
  if (!receipt) return ['No check result is on record for this branch.', goal];
  const { commit, evidence, reason, runs, notVerified } = receipt;
  const failures = runs.filter(({ role }) => role !== 'proof').flatMap((run) => run.failures);
  return [
    `Evidence: **${evidence}** at ${code(commit)}. ${inline(reason)}`,
    uncovered(task) && `**The branch is now at ${code(head)}, which this receipt does not cover.**`,
    goal,
    runs.length > 0 &&
      table(
        RUN_COLUMNS,
        runs.slice(0, MAX_RUNS).map((run) => [cellCode(run.command), ...runCells(run)]),
      ),
    runs.length > MAX_RUNS && `${runs.length - MAX_RUNS} more runs are in the night's record.`,
    ...listed('Tests that failed:', [...new Set(failures)]),
    ...listed('**Not verified:**', notVerified),
    notVerified.length === 0 && `**Not verified:** ${BEYOND}`,
  ];
}

/** A run's columns after its command. */
export const runCells = (run: CheckRun): string[] => [
  ROLES[run.role],
  run.role === 'proof' && run.result === 'red' && run.exitCode !== undefined
    ? 'failed without this change'
    : RESULT_WORDS[run.result],
  String(run.exitCode ?? 'timed out or killed'),
  duration(run.ms),
  testCounts(run),
];

const listed = (title: string, items: string[]): string[] =>
  items.length > 0 ? [`${title}\n\n${bullets(firstOf(items, 20, (item) => opening(item, 400)))}`] : [];
