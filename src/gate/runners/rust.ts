import { has, type Invocation, type Runner } from './runner.js';

const stopsEarly = (invocation: Invocation): boolean => !has(invocation, /^(--no-fail-fast|--nff|--max-fail=all)$/);

export const cargo: Runner = {
  matches: /^cargo (\+\S+ )?(test|t)( |$)/,
  stopsEarly,
  options: (invocation) => (stopsEarly(invocation) ? ['--no-fail-fast'] : []),
};

export const nextest: Runner = {
  matches: /^cargo (\+\S+ )?nextest (run|r)( |$)/,
  stopsEarly,
  drops: /^--(fail-fast|ff|max-fail=\d.*)$/,
  // It refuses the option beside any of these.
  options: (invocation) =>
    has(invocation, /^--((no-)?fail-fast|n?ff|max-fail|no-run)(=|$)/) ? [] : ['--no-fail-fast'],
  reporter: {
    format: 'nextest',
    options: (_, file) => [`--tool-config-file=nightshift:${file}.config`],
    config: (file) => `[profile.default.junit]\npath = ${JSON.stringify(file)}\n`,
  },
};
