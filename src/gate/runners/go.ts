import { has, type Invocation, type Runner } from './runner.js';

const stopsEarly = ({ args }: Invocation): boolean =>
  /failfast(=true)?$/.test(args.findLast((arg) => /^--?failfast/.test(arg)) ?? '');

export const go: Runner = {
  matches: /^go test(?!.* -args )( |$)/,
  stopsEarly,
  options: (invocation) => [
    ...(stopsEarly(invocation) ? ['-failfast=false'] : []),
    ...(has(invocation, /^--?(v|json|c)(=|$)/) ? [] : ['-v']),
  ],
};
