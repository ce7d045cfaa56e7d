import { configurationOf, has, type Runner } from './runner.js';

// `--fail-at-end` would still skip the modules that depend on one whose tests fail.
export const maven: Runner = {
  matches: /^mvnw?( |$)/,
  async secondRun(invocation) {
    const pom = await configurationOf(invocation, /^pom\.xml$/);
    const endsWithTests = invocation.args.findLast((arg) => !arg.startsWith('-')) === 'test';
    if (endsWithTests && !has(invocation, /^(-f|--file)/) && !/<(modules|subprojects)>|<(goal|phase)>test</.test(pom))
      return undefined;
    return {
      after: /Failed to execute goal/,
      env: { MAVEN_OPTS: '-Dmaven.test.failure.ignore=true' },
      exitsWithZero: true,
    };
  },
};

export const gradle: Runner = {
  matches: /^gradlew?( |$)/,
  stopsEarly: async (invocation) =>
    !has(invocation, /^--continue$/) ||
    has(invocation, /^--fail-fast$/) ||
    /\bfailFast[ =(]+true/.test(await configurationOf(invocation, /^build\.gradle/)),
  drops: /^--fail-fast$/,
  options: (invocation) => (has(invocation, /^--(no-)?continue$/) ? [] : ['--continue']),
};
