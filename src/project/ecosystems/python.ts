import { z } from 'zod';
import { stepsIn } from '../../shell/steps.js';
import { checksIn } from '../ci/commands.js';
import type { CiCommand } from '../ci/job.js';
import { commands, type Ecosystem, type Folder } from './ecosystem.js';
import { type Environment, openEnvironment } from './python-environment.js';

export const python: Ecosystem = {
  name: 'Python',
  marks:
    /^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.(ini|toml)|noxfile\.py|conftest\.py|requirements([-_](dev|tests?|base))?\.txt|(dev|test)-requirements\.txt)$/,
  endings: ['.py', '.pyi'],
  programs:
    /^(python[\d.]*|pytest|unittest|tox|nox|uv|ruff|mypy|pyright|flake8|black|isort|pylint|coverage|sphinx-build)$/,
  async read(folder) {
    const environment = await openEnvironment(folder);
    const { manifest, setup, plainSetup, declares, tested } = environment;
    const run = setup.length > 0 ? '.venv/bin/python -m' : 'python3 -m';
    const activated = (command: string): string => (setup.length > 0 ? `. .venv/bin/activate && ${command}` : command);
    const ruff = declares('ruff') && Boolean(manifest?.tool.ruff || ['ruff.toml', '.ruff.toml'].some(folder.has));
    const configuration = [
      await folder.text('.pre-commit-config.yaml'),
      await folder.text('pyproject.toml'),
      ...folder.ci.flat().map(({ text }) => text),
    ];
    const formats = configuration.some((text) => /ruff[- ]format|\[tool\.ruff\.format\]/.test(text));
    const mypy = declares('mypy') && z.object({ files: z.json() }).safeParse(manifest?.tool.mypy).success;
    const ways = [
      ...commands(tested && `${run} ${runnerOf(folder, environment)}`).map((command) => [command]),
      ...(await otherWays(folder, environment)).map((way) => way.map(activated)),
    ];
    const [first, ...instead] = ways;
    const tests = first?.join(' && ');
    return {
      unread: manifest ? [] : ['pyproject.toml'],
      setup,
      format: commands(ruff && formats && `${run} ruff format --no-cache .`),
      linters: commands(ruff && `${run} ruff check .`, mypy && `${run} mypy`),
      tests,
      instead,
      otherwise: plainSetup.length > 0 && plainSetup.join() !== setup.join() ? { setup: plainSetup } : undefined,
      coversBelow: tests !== undefined,
      adapt: (command) => adapt(command, environment).map(activated),
    };
  },
};

function runnerOf({ has }: Folder, { hasPytest, declares }: Environment): string {
  if (has('manage.py') && declares('django') && !declares('pytest-django')) return 'manage test';
  return hasPytest ? 'pytest' : 'unittest discover';
}

/** What tox would run, which is quicker than tox, and then tox and nox themselves. */
async function otherWays({ text, installed }: Folder, { tox, declares }: Environment): Promise<string[][]> {
  const has = async (program: string): Promise<boolean> => declares(program) || installed(program);
  const session = /^def (tests?|unit)\(/m.exec(await text('noxfile.py'))?.[1];
  return [
    (tox.get('')?.commands ?? []).filter((line) => checksIn(line).length > 0),
    commands(tox.has('') && (await has('tox')) && 'tox -e py'),
    commands(session && (await has('nox')) && `nox -s ${session} --force-python python3`),
  ].filter((way) => way.length > 0);
}

/** `uv run` would install again, and tox would make an environment of its own. */
function adapt({ text, words }: CiCommand, { tox }: Environment): string[] {
  const at = words.findIndex((word) => /^-\w*e$/.test(word));
  const names = words[0] === 'tox' && at > 0 ? (words[at + 1] ?? '').split(',') : [];
  const lines = names.map((name) => tox.get(name)?.commands ?? []);
  if (names.length > 0 && lines.every((each) => each.length > 0)) return lines.flat();
  const [step, another] = stepsIn(text) ?? [];
  // An option's value may be the program's name too, as in `uv run --group tox tox`.
  const starts = [2, 1].map((count) => `${step?.call} `.indexOf(` ${step?.words.slice(0, count).join(' ')} `));
  const start = starts.find((index) => index > 0) ?? -1;
  const isWrapped =
    step && !another && start > 0 && /^(uv|poetry|pdm|pipenv) run /.test(step.call) && !step.call.includes(' --with');
  return [isWrapped ? step.assignments + step.call.slice(start + 1) : text];
}
