import type { Project } from './evidence.js';
import { addTo } from './lists.js';

/** One sentence for each reason why checks do not run here. A check that the user left to CI has one of its own. */
export function leftToCiLines({ checks }: Project): string[] {
  const left = checks.filter(({ where }) => where === 'ci');
  const byReason = new Map<string, string[]>();
  for (const { run, why } of left) if (why) addTo(byReason, why, `\`${run}\``);
  return [
    ...left.filter(({ why }) => !why).map(({ run }) => `\`${run}\` is left to CI.`),
    ...[...byReason].map(
      ([why, commands]) =>
        `${commands.join(', ')} ${commands.length === 1 ? 'is' : 'are each'} left to CI, since ${why}.`,
    ),
  ];
}
