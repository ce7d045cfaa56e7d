// What pnpm or Bun, Turborepo and Yarn put before each line of a member's `test` script.
const USUAL = /^(?:[\w@./-]+[ :]test[\w:-]*|\[[\w@./-]+\]):(?: |$)/;
// The first line of any other script: from pnpm, Turborepo, and the streams of Nx and Lerna.
const OPENING = /^([\w@./-]+ [\w:-]+)\$ |^([\w@./-]+:[\w:-]+): cache (?:miss|bypass|hit)|^([\w@./-]+): (?:> \S+@|\$ )/;

/** Finds the prefix that says which member of a workspace printed a line, or ''. */
export function prefixFinder(): (line: string) => string {
  const opened = new Set<string>();
  return (line) => {
    const name = OPENING.exec(line)?.slice(1).find(Boolean);
    if (name) opened.add(name);
    const start = opened.size > 0 ? /^(.+?):(?: |$)/.exec(line) : null;
    return start && opened.has(start[1] ?? '') ? start[0] : (USUAL.exec(line)?.[0] ?? '');
  };
}

/** Where output has no prefixes, npm, pnpm, Nx and Lerna put such a line before each member's. */
export const opensScript = (line: string): boolean => /^> (nx run |\S+[@:]\S)/.test(line);

/** Counts the members' scripts that a workspace's runner says failed or were not run. */
export class FailedScripts {
  // One runner may start another, and both then tell of the same failure.
  private readonly counts = { pnpm: 0, turbo: 0, nx: 0, exits: 0 };
  private readonly npm = new Set<string>();
  private listing = false;
  /** It ended at a failure, and does not say what was left. */
  stopped = false;

  read(line: string): void {
    const { counts } = this;
    this.stopped ||= /ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|^The command failed in workspace /.test(line);
    counts.pnpm += Number(/^Summary: (\d+) fails, \d+ passes$/.exec(line)?.[1] ?? 0);
    counts.turbo += /^Failed: +(\S+#.*)/.exec(line)?.[1]?.split(', ').length ?? 0;
    if (/^\S+ \S+: Exited with code [1-9]|^\[\S+\]: Process exited \(exit code [1-9]/.test(line)) counts.exits += 1;
    if (/^npm (error|ERR!) +(in )?workspace:? /.test(line)) this.npm.add(line);
    if (this.listing && /^ *- \S+:/.test(line)) counts.nx += 1;
    else if (line !== '') this.listing = /^ *(Failed tasks|Tasks not run because .*):$/.test(line);
  }

  get count(): number {
    return Math.max(this.npm.size, ...Object.values(this.counts));
  }
}
