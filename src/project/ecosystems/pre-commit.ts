import type { Ecosystem } from './ecosystem.js';
import { openEnvironment } from './python-environment.js';

export const PRE_COMMIT = 'pre-commit run --all-files';

export const preCommit: Ecosystem = {
  name: 'pre-commit',
  marks: /^\.pre-commit-config\.yaml$/,
  endings: [],
  programs: /^pre-commit$/,
  async read(folder) {
    const { declares } = await openEnvironment(folder);
    const program = declares('pre-commit')
      ? '.venv/bin/pre-commit'
      : (await folder.installed('pre-commit')) && 'pre-commit';
    if (!program) return {};
    return { setup: [`${program} install-hooks`], linters: [`${program} run --all-files --show-diff-on-failure`] };
  },
};
