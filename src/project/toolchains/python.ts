import { join } from 'node:path';
import { z } from 'zod';
import { dataHome } from '../../jobs/policy/environment.js';
import { entriesOf } from '../../jobs/policy/resolve.js';
import { askInstall, installsIn, nameIn, ofAsdfAndMise, ofHomebrew, rootOf } from './installs.js';
import type { Language } from './language.js';
import { inManagerFiles, inOwnFile, rangePin, readToml, versionPin } from './pins.js';

const projectSchema = z.object({ project: z.object({ 'requires-python': z.string() }) });
const poetrySchema = z.object({
  tool: z.object({ poetry: z.object({ dependencies: z.object({ python: z.string() }) }) }),
});

/** Python's and Poetry's version limits in npm's notation. `!=` has no counterpart, and names only long-gone releases. */
function asRange(limits: string): string {
  const clause = (text: string): string => {
    const [, operator, version = ''] = /^(~=|===?|!=|<=|>(?!=))\s*([\d.*]+)$/.exec(text) ?? [];
    const numbers = version.split('.');
    const whole = [...numbers, '0', '0'].slice(0, 3).join('.');
    if (!operator) return text;
    if (operator === '!=') return '';
    if (operator === '~=') return `>=${version} ${numbers.slice(0, -1).join('.')}.x`;
    // To Python, 3.12.1 is more than 3.12.
    return operator.startsWith('=') ? version : operator + whole;
  };
  return limits
    .split(',')
    .map((text) => clause(text.trim()))
    .join(' ');
}

export const python: Language = {
  name: 'Python',
  program: 'python3',
  lineDigits: 2,
  manifests: ['pyproject.toml', 'setup.py', 'requirements.txt', 'Pipfile', 'tox.ini'],
  pinFiles: ['.python-version', 'pyproject.toml'],
  pins(folder) {
    const named = [inOwnFile(folder, '.python-version'), ...inManagerFiles(folder, 'python')];
    const limits =
      readToml(folder, 'pyproject.toml', projectSchema)?.project['requires-python'] ??
      readToml(folder, 'pyproject.toml', poetrySchema)?.tool.poetry.dependencies.python;
    return [
      ...named.flatMap((each) => versionPin(each, 2)).slice(0, 1),
      ...rangePin([folder.path('pyproject.toml'), limits && asRange(limits)], 2, limits),
    ];
  },
  identify: (program, env) =>
    askInstall(program, ['-Ic', 'import sys; print(sys.version.split()[0], sys.executable)'], env),
  async installed(env) {
    const roots = [
      join(rootOf(env, 'PYENV_ROOT', '.pyenv'), 'versions'),
      env.UV_PYTHON_INSTALL_DIR || join(dataHome(env), 'uv/python'),
    ];
    return [
      ...installsIn([...roots.flatMap(entriesOf), ...ofAsdfAndMise(env, 'python')], 'bin/python3'),
      ...installsIn(ofHomebrew(env, 'python'), 'libexec/bin/python3'),
    ];
  },
  variables({ chosen, own, pins }, env) {
    const missed = pins.filter((pin) => !pin.fits(chosen));
    const pyenv = rootOf(env, 'PYENV_ROOT', '.pyenv');
    const pyenvHasIt = missed.length === 0 && nameIn(pyenv, chosen) !== 'system';
    return {
      ...(!pyenvHasIt && { PYENV_VERSION: env.PYENV_VERSION || nameIn(pyenv, own) }),
      // uv refuses a Python outside the project's limits, and may still download one within them.
      ...(missed.length > 0 && !missed.some(({ isRange }) => isRange) && { UV_PYTHON: chosen.version }),
    };
  },
  installers: (name) => ({
    pyenv: `pyenv install ${name}`,
    mise: `mise install python@${name}`,
    asdf: `asdf install python latest:${name}`,
    uv: `uv python install ${name}`,
  }),
};
