import type { CheckRun, Project } from '../domain/evidence.js';
import type { NightRecord } from '../domain/record.js';
import { present } from './markdown.js';
import { clip, oneLine } from './text.js';
import { firstOf } from './words.js';

/** What qualifies a green rehearsal, each as a list of commands. */
export interface Reservations {
  /** They fail on the result, by failures that the base has too. */
  stillFailing: string[];
  flaky: string[];
  leftToCi: string[];
}

export const reservationsOf = (runs: CheckRun[], { checks }: Project): Reservations => ({
  stillFailing: runs.filter(({ result }) => result !== 'green' && result !== 'flaky').map(({ command }) => command),
  flaky: runs.filter(({ result }) => result === 'flaky').map(({ command }) => command),
  leftToCi: checks.filter(({ where }) => where === 'ci').map(({ run }) => run),
});

/** What a green rehearsal showed, as the end of a sentence. */
export function greenClaim({ stillFailing, flaky, leftToCi }: Reservations, branch: string): string {
  const fails = stillFailing.length === 1 ? 'still fails as it does' : 'still fail as they do';
  return present([
    stillFailing.length > 0
      ? `nothing new fails on the result, but ${commandList(stillFailing)} ${fails} on ${branch}`
      : `the checks ${leftToCi.length > 0 ? 'that run here ' : ''}pass on the result`,
    flaky.length > 0 && `${commandList(flaky)} passed only on a second try`,
    leftToCi.length > 0 && `${commandList(leftToCi)} ${leftToCi.length === 1 ? 'is' : 'are'} left to CI`,
  ]).join('; ');
}

/** The commands that failed on the base, before any work. */
export const failedOnBase = ({ setup }: NightRecord): string[] =>
  (setup.baseline?.runs ?? []).filter(({ result }) => result === 'red').map(({ command }) => command);

export const commandList = (commands: string[]): string =>
  firstOf(commands, 3, (command) => `\`${clip(oneLine(command), 80)}\``).join(', ');
