import { parseDocument } from 'yaml';
import { z } from 'zod';
import { matchesFilter } from './filter.js';

const list = z.union([z.string(), z.array(z.coerce.string())]).transform((given) => [given].flat());
const filtersSchema = z
  .object({
    types: list,
    branches: list,
    'branches-ignore': list,
    tags: list,
    'tags-ignore': list,
    paths: list,
    'paths-ignore': list,
  })
  .partial();
type Filters = z.infer<typeof filtersSchema>;

const EVENTS = ['push', 'pull_request', 'pull_request_target'] as const;
const filters = filtersSchema.nullish();
const workflowSchema = z.looseObject({
  on: z.union([
    list.transform((events): Record<string, Filters> => Object.fromEntries(events.map((event) => [event, {}]))),
    z.object({ push: filters, pull_request: filters, pull_request_target: filters }),
  ]),
  jobs: z.record(z.string(), z.looseObject({ uses: z.string().optional() })),
});
type Workflow = z.infer<typeof workflowSchema>;

/** A PR, as workflows' filters see it. */
export interface Proposal {
  branch: string;
  /** The branch that it is to merge into in the end. */
  into: string;
  /** What it targeted when its head was pushed. */
  pushedOnto: string;
  files: string[];
}

/** A run that GitHub Actions owes a PR before it merges. */
export interface ExpectedRun {
  path: string;
  event: string;
  /** Whether a push starts it, and whether marking the PR ready does. */
  onPush: boolean;
  onReady: boolean;
  /** Its branch filter left out what the PR targeted. */
  passedOver: boolean;
  /** It asks whether the PR is a draft. */
  readsDraft: boolean;
  /** It calls a workflow of another repository, which may ask that. */
  callsOutside: boolean;
}

/** `sources` are the workflow files, by path. GitHub reports one that is not valid as a failed run, by itself. */
export function expectedRuns(sources: Map<string, string>, proposal: Proposal): ExpectedRun[] {
  const workflows = new Map([...sources].map(([path, source]) => [path, parseWorkflow(source)]));
  return [...workflows].flatMap(([path, workflow]) => {
    if (!workflow) return [];
    const parts = withCalled(workflow, workflows);
    const readsDraft = parts.some(({ jobs, env }) => /\.draft\b|is[_-]?draft/i.test(JSON.stringify([jobs, env])));
    const callsOutside = parts.flatMap(callsOf).some((call) => !call.startsWith('./'));
    return EVENTS.flatMap((event) => {
      if (workflow.on[event] === undefined) return [];
      const given = workflow.on[event] ?? {};
      const start = event === 'push' ? startOnPush(given, proposal) : startOnPull(given, proposal);
      return start ? { path, event, ...start, readsDraft, callsOutside } : [];
    });
  });
}

function parseWorkflow(source: string): Workflow | undefined {
  const document = parseDocument(source);
  try {
    return document.errors.length > 0 ? undefined : workflowSchema.safeParse(document.toJS()).data;
  } catch (error) {
    // An alias with no anchor, such as an unquoted `*.js`.
    if (error instanceof ReferenceError) return undefined;
    throw error;
  }
}

const callsOf = ({ jobs }: Workflow): string[] => Object.values(jobs).flatMap(({ uses }) => uses ?? []);

function withCalled(first: Workflow, workflows: Map<string, Workflow | undefined>): Workflow[] {
  const found = new Set([first]);
  for (const workflow of found)
    for (const call of callsOf(workflow)) found.add(workflows.get(call.replace('./', '')) ?? first);
  return [...found];
}

type Start = Pick<ExpectedRun, 'onPush' | 'onReady' | 'passedOver'>;

function startOnPush(given: Filters, { branch }: Proposal): Start | undefined {
  const onlyTags = (given.tags || given['tags-ignore']) && !given.branches && !given['branches-ignore'];
  // Here paths are compared with the last push alone, and we do not know where that began.
  if (onlyTags || given.paths || given['paths-ignore'] || !allows(given, 'branches', branch)) return undefined;
  return { onPush: true, onReady: false, passedOver: false };
}

/** Some servers' path filters look at no more files than this. */
const MAX_FILES = 300;

function startOnPull(given: Filters, { into, pushedOnto, files }: Proposal): Start | undefined {
  const { types = ['opened', 'synchronize', 'reopened'] } = given;
  const [onPush, onReady] = [types.includes('synchronize'), types.includes('ready_for_review')];
  const filtersPaths = given.paths || given['paths-ignore'];
  if (filtersPaths && !files.slice(0, MAX_FILES).some((file) => allows(given, 'paths', file))) return undefined;
  if (!(onPush || onReady) || !allows(given, 'branches', into)) return undefined;
  return { onPush, onReady, passedOver: !allows(given, 'branches', pushedOnto) };
}

function allows(given: Filters, kind: 'branches' | 'paths', name: string): boolean {
  const only = given[kind];
  return only ? matchesFilter(only, name) : !matchesFilter(given[`${kind}-ignore`] ?? [], name);
}
