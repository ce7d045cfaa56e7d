import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect } from '../../src/boundary/inspect.js';
import { makeRepo } from '../support/repo.js';

export const projectWith = (checks = [], more = {}) => ({
  setup: [],
  prepare: [],
  format: [],
  checks: checks.map((run) => ({ run })),
  ...more,
});

export function link(repo, path, target) {
  mkdirSync(dirname(join(repo, path)), { recursive: true });
  rmSync(join(repo, path), { force: true });
  symlinkSync(target, join(repo, path));
}

/** A repository whose `judge` commits a change on the base and inspects it. A change is files, or a function. */
export function makeBase(files, links = {}) {
  const sample = makeRepo(files, { origin: false });
  for (const [path, target] of Object.entries(links)) link(sample.repo, path, target);
  const base = Object.keys(links).length > 0 ? sample.commit({}) : sample.base;
  const judge = async (change, { settings = {}, checks = [], ...options } = {}) => {
    sample.git('reset', '--hard', base);
    const head = sample.commit((typeof change === 'function' ? change(sample) : change) || {});
    const candidate = { base, head, message: 'feat: work', project: projectWith(checks), taskFiles: [], ...options };
    const inspection = await inspect(sample.profile(settings), candidate);
    return { ...inspection, found: inspection.violations.map(({ kind, path }) => `${kind} ${path}`).sort() };
  };
  return { ...sample, base, judge };
}
