import { posix } from 'node:path';
import { resolve } from './locate.js';
import { type Choices, COMPUTED, hasGap, OUTSIDE, ROOT } from './values.js';

const SILENT = /^(cd|pushd|popd|test|\[|true|false|:|set|unset|export|local|readonly|declare|shift|read|exit|return)$/;
// Whatever these print is a line that they were given.
const FILTERS = /^(sort|uniq|grep|egrep|head|tail|tac|shuf|tee|cat)$/;
const READS_FILES =
  /^(cat|sed|awk|jq|yq|[ef]?grep|rg|fd|cut|tr|git|xargs|head|tail|sort|base64|envsubst|(ba|z|da)?sh|node|python[\d.]*|ruby|perl)$/;

/** The lines that a command may print, as far as that can be told without running it. */
export function outputOf([program = '', ...args]: string[], cwd: string, input: Choices | undefined): Choices {
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const [first = ''] = operands;
  if (program === '' || SILENT.test(program)) return [];
  switch (program) {
    case 'echo':
      return [args.slice(/^-[neE]+$/.test(args[0] ?? '') ? 1 : 0).join(' ')];
    case 'printf':
      if (/^%s(\\[n0])?$/.test(first)) return operands.slice(1);
      return [first.replaceAll('\\n', '\n').replace(/%[sdqb]/g, () => operands.splice(1, 1)[0] ?? '')];
    case 'pwd':
      return [cwd];
    case 'dirname':
      return [hasGap(first) && !first.includes('/') ? first : posix.dirname(first)];
    case 'basename':
      return [posix.basename(first, operands[1])];
    case 'realpath':
    case 'readlink':
      return [resolve(cwd, first)];
    case 'which':
    case 'command':
    case 'type':
      return operands;
    case 'ls':
      return operands.length > 0 ? operands.flatMap((path) => (/\*/.test(path) ? path : [path, COMPUTED])) : ['*'];
    case 'find':
      return foundBy(args);
    case 'git':
      if (args.includes('--show-toplevel')) return [ROOT];
      if (first === 'ls-files' && operands.length > 1) return operands.slice(1).map(pathspec);
      if (/^(rev-parse|describe|config|log)$/.test(first)) return [OUTSIDE];
  }
  if (input && FILTERS.test(program) && operands.length <= (/grep|tee|head|tail/.test(program) ? 1 : 0)) return input;
  if (input?.every((line) => line === OUTSIDE)) return [OUTSIDE];
  return [input || program.includes('/') || READS_FILES.test(program) ? COMPUTED : OUTSIDE];
}

/** Globs that match all that `find` with these arguments finds, and maybe more. */
export function foundBy(args: string[]): Choices {
  const options = args.findIndex((arg) => /^[-(!]/.test(arg));
  const folders = options < 0 ? args : args.slice(0, options);
  const isWanted = (at: number): boolean =>
    /^-i?name$/.test(args[at - 1] ?? '') && !/^(!|-not)$/.test(args[at - 2] ?? '');
  const names = args.filter((_, at) => isWanted(at) && args[at + 1] !== '-prune');
  const below = args[args.indexOf('-maxdepth') + 1] === '1' ? '' : '**/';
  return (folders.length > 0 ? folders : ['.']).flatMap((folder) =>
    (names.length > 0 ? names : ['*']).map((name) => `${folder}/${below}${name}`),
  );
}

// Git's `*` also matches slashes.
const pathspec = (spec: string): string =>
  spec.includes('*') ? spec.replace(/(?<=^|\/)(?=[^/]*\*[^/]*$)/, '**/') : `${spec}/**/*`;
