import { openBase } from '../boundary/base.js';
import type { Answer } from '../domain/answers.js';
import { localChecks, type Project, type ProjectCheck } from '../domain/evidence.js';
import type { Profile } from '../home/profile.js';
import { workOf } from './ci/work.js';

/**
 * The same project unless the planner adds to it. Its setup counts only where none is set or discovered, and its checks
 * only where none is set. Beside discovered ones, they are tried as CI's commands are. `notes` tell of what is not used.
 */
export async function withPlannersCommands(
  profile: Profile,
  project: Project,
  commit: string,
  { setup = [], checks = [] }: Pick<Answer<'plan'>, 'setup' | 'checks'> = {},
): Promise<{ project: Project; notes: string[] }> {
  const { settings } = profile;
  const local = localChecks(project).map(({ run }) => run);
  const fresh = await notCoveredBy(profile, commit, [...local, ...project.prepare], checks);
  const takesSetup = !settings.setup && project.setup.length === 0;
  const unused = (commands: string[], why: string): string[] =>
    commands.length > 0
      ? [`The planner named ${commands.map((run) => `\`${run}\``).join(', ')}, which is not run: ${why}`]
      : [];
  const notes = [
    ...unused(settings.checks ? fresh : [], 'add it to `checks` in nightshift.yaml if it should be.'),
    ...unused(
      takesSetup ? [] : setup.filter((run) => !project.setup.includes(run)),
      'set `setup` in nightshift.yaml if it should be.',
    ),
  ];
  const added = (settings.checks ? [] : fresh).map(
    (run): ProjectCheck => (local.length > 0 ? { run, kind: 'ci' } : { run }),
  );
  if (added.length === 0 && !(takesSetup && setup.length > 0)) return { project, notes };
  const others = project.checks.filter(({ run }) => !fresh.includes(run) || settings.checks);
  return { project: { ...project, setup: takesSetup ? setup : project.setup, checks: [...others, ...added] }, notes };
}

async function notCoveredBy(profile: Profile, commit: string, known: string[], commands: string[]): Promise<string[]> {
  if (commands.length === 0) return [];
  const files = await openBase(profile, commit);
  const done = new Set((await workOf(files, known)).map(({ key }) => key));
  const fresh: string[] = [];
  for (const command of new Set(commands)) {
    const work = await workOf(files, [command]);
    if (work.length === 0 || work.some(({ key }) => !done.has(key))) fresh.push(command);
  }
  return fresh;
}
