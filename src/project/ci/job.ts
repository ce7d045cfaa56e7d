/** One run of a job that CI starts for a proposed change, with its matrix and inputs filled in. */
export interface CiJob {
  /** Why none of its steps can run here, as the end of "It is left to CI, since…". */
  obstacle?: string;
  steps: CiStep[];
}

export interface CiStep {
  /** Lines of shell, or with an obstacle perhaps the name of an action. */
  run: string;
  folder: string;
  env: Record<string, string>;
  obstacle?: string;
  /** `run` is the name of an action or of another repository's workflow. */
  outside?: boolean;
  /** What that is given, among which may be the names of package scripts. */
  inputs?: string[];
  /** The program whose version that action installs, and the version. */
  toolchain?: { name: string; version: string };
}

/** One command of a CI job. */
export interface CiCommand extends Pick<CiStep, 'folder' | 'obstacle' | 'outside' | 'inputs'> {
  /** With the variables that it is given. */
  text: string;
  /** Without wrappers; `python -m pip` is `pip`. */
  words: string[];
  installs: boolean;
}

export interface CiReading {
  jobs: CiJob[];
  /** The files that could not be parsed. */
  unread: string[];
}

export const NEEDS_SERVICES = 'it needs services';

const NO_CHECK =
  /(^|[^a-z])(release|publish|deploy|pages|preview|label(er)?|stale|dependabot|automerge|changesets?|greetings?|autofix|sync|notify|scorecard|cla)([^a-z]|$)/i;
const CHECK = /(^|[^a-z])(ci|tests?|lint|checks?|build)([^a-z]|$)/i;

/** Whether the name of a workflow, a job or a stage says that it does something other than judge a change. */
export const judgesNothing = (name: string): boolean => NO_CHECK.test(name) && !CHECK.test(name);
