import { preview } from '../client/preview.js';
import { Refusal } from '../domain/refusal.js';
import { duration } from '../domain/settings.js';
import type { Method } from '../forge/github/merge-rules.js';
import { type Landed, land as landTasks } from '../morning/land.js';
import { greenClaim } from '../report/checks.js';
import { plain } from '../report/text.js';
import { plural } from '../report/words.js';
import { ask, terminalUser } from './ask.js';
import { findGitHub } from './backlog-github.js';
import { type Options, print, say } from './output.js';
import { refreshPage } from './report.js';
import { tick } from './tick.js';

type LandOptions = Options & { yes?: boolean; offline?: boolean; method?: Method; timeout: string };

export async function land(names: string[], options: LandOptions): Promise<void> {
  const { method, offline } = options;
  const timeoutMs = duration.safeParse(options.timeout).data;
  if (!timeoutMs)
    throw new Refusal(`--timeout cannot be ${options.timeout}.`, 'Give a duration with its unit, such as 90m.');
  const result = await preview({ repo: options.repo, env: process.env }, async (profile) => {
    const request = { names, method, offline, timeoutMs, github: await findGitHub(profile) };
    const landed = await landTasks(profile, request, terminalUser(options));
    // Before the services are taken down, which may fail.
    print(options, landed, describe(landed));
    return landed;
  });
  if (result.landed.length > 0) await refreshPage(options);
  if (result.stopped) throw new Refusal(result.stopped.cause, result.stopped.repair);
  if (result.landed.length === 0) return;
  // Ticking edits the user's files, which --yes did not agree to.
  if (options.yes || options.json || !process.stdin.isTTY) say('To tick them in your task files: nightshift tick');
  else if (await ask('Tick them in your task files?')) await tick(options);
}

function describe({ landed, branch = '', where, checks, reservations }: Landed): string {
  if (landed.length === 0) return 'Nothing to land.';
  const green =
    reservations && Object.values(reservations).flat().length > 0 ? `: ${greenClaim(reservations, branch)}` : ' green';
  const verdict = { green: ` It holds exactly what was rehearsed${green}.`, unchecked: ' The result is unchecked.' };
  const next = where === 'github' ? 'Your checkout is as it was: pull to get them.' : 'Nothing was pushed.';
  return plain(`Landed ${plural(landed.length, 'task')} on ${branch}.${checks ? verdict[checks] : ''} ${next}`);
}
