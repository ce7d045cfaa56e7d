import { countTest, type Reader, type Status, type Tally } from './report.js';

// node:test names no test for an error that is thrown outside one, and leaves it out of its counts.
const UNCAUGHT = /^ *[#ℹ] Error: .*generated asynchronous activity/;
const countUncaught = (tally: Tally): void => countTest(tally, 'failed', 'An uncaught error');

/** TAP, which is also what node:test prints into a file before Node 23. */
export const tap: Reader = (tally) => {
  const nesting = new Nesting(tally);
  let planned: number | undefined;
  let seen = 0;
  let yamlIndent: string | undefined;
  return (line) => {
    // An assertion's details may quote anything.
    if (yamlIndent !== undefined && (line === '' || line.startsWith(yamlIndent))) {
      if (line === `${yamlIndent}...`) yamlIndent = undefined;
      return;
    }
    yamlIndent = /^( +)---$/.exec(line)?.[1];
    if (/^TAP version \d+$/.test(line)) [tally.recognised, planned, seen] = [true, undefined, 0];
    const plan = /^1\.\.(\d+)(?: #.*)?$/.exec(line);
    if (plan) [tally.recognised, planned] = [true, Number(plan[1])];
    if (UNCAUGHT.test(line)) countUncaught(tally);
    const opened = /^( *)# Subtest: (.*)/.exec(line);
    if (opened) nesting.open(opened[1] ?? '', opened[2] ?? '');
    const result = /^( *)(not )?ok(?= \d| -|$)(?: \d+)?(?: -)? ?(.*)/.exec(line);
    if (result) {
      const [, indent = '', not, rest = ''] = result;
      const [name, directive = ''] = rest.split(/(?:^| )# /);
      if (indent === '') seen += 1;
      const status = /^(skip|todo)/i.test(directive) ? 'skipped' : not ? 'failed' : 'passed';
      nesting.close(indent, name || `test ${seen}`, status);
    }
    if (plan || result) tally.unfinished = planned === undefined || seen < planned ? 1 : 0;
  };
};

const MARKS: Record<string, Status> = { '✔': 'passed', '✖': 'failed', '﹣': 'skipped', '⚠': 'skipped' };

/** The `spec` reporter of node:test. */
export const nodeSpec: Reader = (tally) => {
  const nesting = new Nesting(tally);
  let repeating = false;
  return (line) => {
    const [, indent = '', mark = '', name = '', directive] =
      /^( *)([✔✖﹣⚠▶]) (.*) \([\d.]+ms\)( # .*)?$/.exec(line) ?? /^( *)(▶) (.*)/.exec(line) ?? [];
    if (mark === '▶' && !line.endsWith('ms)')) nesting.open(indent, name);
    else if (mark && !repeating) nesting.close(indent, name, directive ? 'skipped' : (MARKS[mark] ?? 'passed'));
    if (UNCAUGHT.test(line)) countUncaught(tally);
    if (line !== '') repeating = line.startsWith('test at ');
    if (/^ℹ tests \d+$/.test(line)) tally.recognised = true;
  };
};

/** Names a test after the suites around it, and counts a suite only when it fails by itself. */
class Nesting {
  private readonly suites: { depth: number; name: string; tests: number; failed: number }[] = [];

  constructor(private readonly tally: Tally) {}

  open(indent: string, name: string): void {
    this.leave(indent.length);
    this.suites.push({ depth: indent.length, name, tests: this.total(), failed: this.tally.counts.failed });
  }

  close(indent: string, name: string, status: Status): void {
    const own = this.leave(indent.length);
    const isSuite = own !== undefined && this.total() > own.tests;
    if (isSuite && (status !== 'failed' || this.tally.counts.failed > own.failed)) return;
    countTest(this.tally, status, [...this.suites.map((suite) => suite.name), name].join(' › '));
  }

  private leave(depth: number) {
    const first = this.suites.findIndex((suite) => suite.depth >= depth);
    return first < 0 ? undefined : this.suites.splice(first)[0];
  }

  private total(): number {
    const { passed, failed, skipped } = this.tally.counts;
    return passed + failed + skipped;
  }
}
