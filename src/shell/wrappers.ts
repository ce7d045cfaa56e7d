import { posix } from 'node:path';

/** The programs that run another, each with those of its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    builtin: '',
    command: '',
    exec: '-a',
    env: '-u --unset -C --chdir',
    time: '-f -o',
    timeout: '-s --signal -k --kill-after',
    nice: '-n',
    nohup: '',
    setsid: '',
    stdbuf: '-i -o -e',
    sudo: '-u -g',
    xargs: '-I -n -P -L -d -s -a -E',
    'xvfb-run': '-s -n -e -f',
    npx: '-p --package',
    bunx: '-p --package',
    uvx: '--from --with -p --python',
    corepack: '',
    'cross-env': '',
    dotenv: '-e -v',
    nyc: '-r --reporter -x --exclude -n --include --require',
    c8: '-r --reporter -x --exclude -n --include -o -c --config',
    'uv run':
      '--with --with-requirements --group --only-group --no-group --extra --package -p --python --project --directory --env-file',
    'poetry run': '',
    'pipx run': '--spec --python',
    'pipenv run': '',
    'pdm run': '',
    'hatch run': '',
    'pixi run': '-e',
    'bundle exec': '',
    'npm exec': '-p --package',
    'pnpm exec': '',
    'pnpm dlx': '--package',
    'yarn exec': '',
    'yarn dlx': '-p --package',
    'mise exec': '',
  }).map(([name, options]) => [name, options.split(' ')]),
);

export interface Unwrapped {
  /** The program and its arguments. */
  words: string[];
  /** What came before them. */
  lead: string[];
  env: Record<string, string>;
}

/** Takes off what only leads up to the program: variables, and wrappers with their options. */
export function unwrap(all: string[]): Unwrapped {
  const env = new Map<string, string>();
  let at = 0;
  let valued: string[] | undefined;
  for (let word = all[0]; word !== undefined; word = all[at]) {
    // `command -v` only looks a program up.
    if (word === 'command' && /^-[vV]$/.test(all[at + 1] ?? '')) break;
    const [, variable, value = ''] = /^(\w+)=(.*)/s.exec(word) ?? [];
    const name = variable ? '' : posix.basename(word);
    const [two, one] = [WRAPPERS.get(`${name} ${all[at + 1]}`), WRAPPERS.get(name)];
    // A script of the project's own may have a wrapper's name.
    const wrapper = word.includes('/') && !/^\/(usr\/)?bin\/|\.bin\//.test(word) ? undefined : (two ?? one);
    if (variable) env.set(variable, value);
    else if (wrapper) valued = wrapper;
    else if (!valued || !/^(-|[\d.]+[smh]?$|\.env)/.test(word)) break;
    at += (wrapper && two) || (word !== '' && valued?.includes(word)) ? 2 : 1;
  }
  return { words: all.slice(at), lead: all.slice(0, at), env: Object.fromEntries(env) };
}
