import { has, type Runner, switchedOn } from './runner.js';

export const pnpm: Runner = {
  matches: /^pnpm (?!(.* )?(install|i)( |$))(.* )?(-r|--recursive|-F|--filter)([ =]|$)/,
  workspace: true,
  stopsEarly: (invocation) => switchedOn(invocation, /^--bail$/) ?? invocation.variable('npm_config_bail') !== 'false',
  // An appended option would go to the members' scripts. pnpm 11 reads the last name, and a pnpm that runs
  // this one from a script empties the first.
  env: () => ({ npm_config_bail: 'false', NPM_CONFIG_BAIL: 'false', pnpm_config_bail: 'false' }),
};

export const npm: Runner = { matches: /^npm (.* )?(--workspaces?|-ws?)([ =]|$)/, workspace: true };

export const yarn: Runner = {
  matches: /^yarn workspaces foreach /,
  workspace: true,
  stopsEarly: (invocation) => has(invocation, /^(--topological|-[a-zA-Z]*t)/),
};

export const bunFilter: Runner = { matches: /^bun (run )?(--filter|-F|--workspaces)([ =]|$)/, workspace: true };

// A cache's key covers only the inputs that the project declares, so a hit may replay a run on other code.
export const turbo: Runner = {
  matches: /^turbo /,
  workspace: true,
  stopsEarly: (invocation) =>
    !switchedOn(invocation, /^--continue$/) || has(invocation, /^--continue=dependencies-successful$/),
  drops: /^--(continue|cache|output-logs)=/,
  options: (invocation) => [
    ...(has(invocation, /^--continue/) ? [] : ['--continue']),
    ...(has(invocation, /^--output-logs/) ? [] : ['--output-logs=full']),
  ],
  env: () => ({ TURBO_FORCE: 'true' }),
};

const NX_ENV = { NX_SKIP_NX_CACHE: 'true', NX_DAEMON: 'false' };

export const nx: Runner = {
  matches: /^nx /,
  workspace: true,
  stopsEarly: (invocation) => switchedOn(invocation, /^--nx-?bail$/i) ?? false,
  drops: /^--nx-?bail(=|$)/i,
  env: () => NX_ENV,
};

export const lerna: Runner = {
  matches: /^lerna run /,
  workspace: true,
  stopsEarly: (invocation) => switchedOn(invocation, /^--bail$/) ?? true,
  drops: /^--bail$/,
  options: (invocation) => (has(invocation, /^--(no-)?bail/) ? [] : ['--no-bail']),
  // Even so it skips the packages that depend on one that failed.
  secondRun: () => ({ after: /Tasks not run because/, options: ['--no-sort'] }),
  env: () => NX_ENV,
};

const CONTINUES = /^(--continue-on-error|-[a-z]*c[a-z]*)$/;

export const npmRunAll: Runner = {
  matches: /^(npm-run-all2?|run-[sp]) /,
  stopsEarly: (invocation) => !has(invocation, CONTINUES),
  options: (invocation) => (has(invocation, CONTINUES) ? [] : ['--continue-on-error']),
};
