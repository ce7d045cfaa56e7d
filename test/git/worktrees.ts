import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { snapshotWorktree } from '../../src/git/snapshot.js';
import { ensureWorktree } from '../../src/git/worktree.js';
import { makeRepo } from '../support/repo.js';

/** A task's worktree of a new repository. `before` is a script that runs in the user's checkout, or a function of it. */
export async function makeWorktree(files, before = '') {
  const project = makeRepo(files, { origin: false });
  const shIn = (cwd) => (script) =>
    execFileSync('sh', ['-ec', script], { cwd, env: project.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  if (typeof before === 'string') shIn(project.repo)(before);
  else before(project, shIn(project.repo));
  project.git('branch', 'nightshift/x');
  const dir = join(`${project.repo}.nightshift`, 'x');
  const worktree = { repo: project.profile(), dir, branch: 'nightshift/x', foreign: [] };
  await ensureWorktree(worktree);
  const plainGit = (...args) => execFileSync('git', args, { cwd: project.repo, env: { PATH: project.env.PATH } });
  return {
    ...project,
    dir,
    worktree,
    plainGit,
    sh: shIn(dir),
    /** The snapshot's changes as `A path`, and the paths that it reports. */
    async snapshot() {
      const { tree, leftOut } = await snapshotWorktree(worktree);
      const listing = String(plainGit('diff-tree', '-r', '--name-status', 'nightshift/x', tree));
      const changes = listing.replaceAll('\t', ' ').split('\n').filter(Boolean);
      return {
        tree,
        changes,
        leftOut: leftOut.map(({ path }) => path),
        whys: leftOut.map(({ why }) => why).join('\n'),
      };
    },
  };
}

/** A script that writes these files, with their folders. */
export const touch = (paths) =>
  paths
    .trim()
    .split(/\s+/)
    .map((path) => `mkdir -p "$(dirname '${path}')"; echo new > '${path}'`)
    .join('\n');

export const ignoreGlobally = (rules) =>
  `mkdir -p ~/.config/git; printf '%s\\n' ${rules
    .split(' ')
    .map((rule) => `'${rule}'`)
    .join(' ')} > ~/.config/git/ignore`;

export const withSubmodule = ({ git, commit }) => {
  const library = makeRepo({ 'lib.c': 'lib\n', '.gitignore': 'made\n' });
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.origin, 'libs/one');
  commit({});
};
