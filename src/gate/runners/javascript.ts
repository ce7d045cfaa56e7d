import { byPath } from './by-path.js';
import { configurationOf, has, type Invocation, type Runner, switchedOn } from './runner.js';

const SCRIPTS = /\.[cm]?[jt]sx?$/;
// A share of the tests falls short of any threshold.
const COVERAGE = /^--(coverage|collect-?coverage|check-coverage|experimental-test-coverage|test-coverage)/i;

const SETS_BAIL = /\bbail["']?\s*:(?!\s*(false|0)\b)|^--bail\b/m;

const bails = async (invocation: Invocation, option: RegExp, configuration: RegExp): Promise<boolean> =>
  switchedOn(invocation, option) ?? SETS_BAIL.test(await configurationOf(invocation, configuration));

export const jest: Runner = {
  matches: /^jest( |$)/,
  // A `bail` in its configuration shows in its summary.
  stopsEarly: (invocation) => switchedOn(invocation, /^(--bail|-b)$/) ?? false,
  options: () => ['--bail=0'],
  selection: byPath(SCRIPTS, { before: ['--coverage=false', '--runTestsByPath'], drops: COVERAGE }),
  reporter: {
    format: 'jest',
    options: (invocation, file) =>
      has(invocation, /^--(json|output-?file)/i) ? [] : ['--json', `--outputFile=${file}`],
  },
};

const TYPE_TEST = /\.(test|spec)-d\./;
const VITEST_CONFIGURATION = /^vite(st)?\.config\./;
const vitestBails = (invocation: Invocation) => bails(invocation, /^--bail$/, VITEST_CONFIGURATION);

export const vitest: Runner = {
  matches: /^vitest(?! (bench|list|init))( |$)/,
  stopsEarly: vitestBails,
  selection: {
    files: SCRIPTS,
    select(invocation, wanted) {
      const files = has(invocation, /^--typecheck\.only$/) ? wanted.filter((file) => TYPE_TEST.test(file)) : wanted;
      return byPath(SCRIPTS, { before: ['--coverage.enabled=false'], drops: COVERAGE }).select(invocation, files);
    },
  },
  // It refuses an option that is given twice.
  drops: /^--bail(=|$)/,
  options: async (invocation) => (!has(invocation, /^--bail/) && (await vitestBails(invocation)) ? ['--bail=0'] : []),
  reporter: {
    format: 'vitest',
    async options(invocation, file) {
      const configured = /\b(reporters|outputFile)\b/.test(await configurationOf(invocation, VITEST_CONFIGURATION));
      return configured || has(invocation, /^--(reporter|outputFile)/)
        ? []
        : ['--reporter=default', '--reporter=json', `--outputFile.json=${file}`];
    },
  },
};

const mochaBails = (invocation: Invocation) => bails(invocation, /^(--bail|-b)$/, /^(\.mocharc\.|package\.json$)/);

export const mocha: Runner = {
  matches: /^_?mocha( |$)/,
  stopsEarly: mochaBails,
  selection: byPath(SCRIPTS),
  drops: /^(--bail|-b)$/,
  options: async (invocation) => ((await mochaBails(invocation)) ? ['--no-bail'] : []),
};

export const bun: Runner = {
  matches: /^bun test( |$)/,
  selection: byPath(SCRIPTS, { drops: COVERAGE }),
  stopsEarly: (invocation) => has(invocation, /^--bail/),
  drops: /^--bail(=|$)/,
  reporter: {
    format: 'bun',
    options: (invocation, file) =>
      has(invocation, /^--reporter/) ? [] : ['--reporter=junit', `--reporter-outfile=${file}`],
  },
};

const avaFailsFast = async (invocation: Invocation) =>
  switchedOn(invocation, /^--fail-fast$/) ??
  /\bfailFast"?: *true/.test(await configurationOf(invocation, /^(ava\.config\.|package\.json$)/));

export const ava: Runner = {
  matches: /^ava( |$)/,
  stopsEarly: avaFailsFast,
  selection: byPath(SCRIPTS),
  options: async (invocation) => ((await avaFailsFast(invocation)) ? ['--no-fail-fast'] : []),
};

export const nodeTest: Runner = {
  matches: /^(node|tsx) (-\S+ (\S+ )?)*--test( |$)/,
  selection: byPath(SCRIPTS, { drops: COVERAGE }),
};

export const uvu: Runner = {
  matches: /^uvu( |$)/,
  stopsEarly: (invocation) => has(invocation, /^(--bail|-b)$/),
  drops: /^(--bail|-b)$/,
};
