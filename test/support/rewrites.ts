import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { prepareNight } from './night.js';
import { writeFiles } from './repo.js';

const CUSTOMERS = 'name,card\nAda,4111\n';

/** A night whose main ends with a commit that adds customers.csv. */
export async function prepareLeak(options) {
  const night = await prepareNight(options);
  night.git('config', 'core.logAllRefUpdates', 'false');
  writeFiles(night.repo, { 'customers.csv': CUSTOMERS });
  night.git('add', 'customers.csv');
  night.git('commit', '-m', 'Add the customers');
  if (options.origin !== false) night.git('push');
  return Object.assign(night, { leak: night.git('rev-parse', 'HEAD') });
}

export const files = (git, ref) => git('ls-tree', '-r', '--name-only', ref).split('\n');
export const holding = (git, commit) =>
  git('for-each-ref', '--format=%(refname:short)', `--contains=${commit}`, 'refs/heads');
export const needOf = (night, number) =>
  night.record.needsYou.find(({ id, task }) => task === number && id[0] === 'N')?.text;
export const commandIn = (text) => /`(git [^`]+)`/.exec(text)[1];
export const run = (night, command) => execSync(command, { cwd: night.repo, env: night.env, stdio: 'pipe' });

export async function act(night, ...args) {
  const { stdout, stderr } = await night.cli(...args, '--wait', '--json');
  if (!stdout) throw new Error(stderr);
  night.record = JSON.parse(stdout);
}

/** Another clone, which commits to a branch of origin. */
export function teammate(night, branch, changes, ...flags) {
  const dir = join(night.root, `teammate-${Object.keys(changes)[0]}`);
  night.git('clone', '--branch', branch, night.origin, dir);
  writeFiles(dir, changes);
  night.git('-C', dir, 'add', '-A');
  night.git('-C', dir, 'commit', '-m', 'By a teammate', '--author', 'Tess <tess@example.com>', ...flags);
  night.git('-C', dir, 'push', '--force');
  return night.git('-C', dir, 'rev-parse', 'HEAD');
}

export function expectChecked(night, numbers) {
  for (const number of numbers) expect(night.task(number).receipt.commit).toBe(night.task(number).head);
}
