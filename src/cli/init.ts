import { existsSync } from 'node:fs';
import { writeFile as createFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { Refusal } from '../domain/refusal.js';
import { excludeRecords } from '../git/locate.js';
import { resolveCommit } from '../git/run.js';
import { openProfile } from '../home/open.js';
import { packageFile, recordsDir } from '../home/paths.js';
import { settingsTemplate } from '../home/settings-template.js';
import { discoverProject } from '../project/discover.js';
import { type Options, print } from './output.js';

/** Writes a commented `nightshift.yaml` with the commands that the checked-out commit suggests. */
export async function init(options: Options): Promise<void> {
  const profile = await openProfile({ repo: options.repo, env: process.env });
  const file = join(profile.repo, 'nightshift.yaml');
  if (existsSync(file)) throw new Refusal(`${file} exists already.`, 'Edit it, or move it away and run this again.');
  if (Object.keys(profile.written as object).length > 0)
    throw new Refusal('The default branch has a nightshift.yaml, which is in force.', 'Switch to it, and edit that.');
  const commit = await resolveCommit(profile, 'HEAD');
  if (!commit) throw new Refusal(`${profile.repo} has no commits to look at.`, 'Run: git add -A && git commit');

  const project = await discoverProject(profile, commit);
  await excludeRecords(profile.gitDir);
  // A copy, so that a committed settings file names no path of this machine.
  await writeFile(join(recordsDir(profile.repo), 'schema.json'), await readFile(packageFile('dist', 'schema.json')));
  await createFile(file, settingsTemplate(project), { flag: 'wx' });
  const found = project.checks.length > 0 ? '' : ' No check was found: add yours under `checks`.';
  print(options, { file, ...project }, `Wrote ${file}.${found}\nTry it with: nightshift doctor`);
}
