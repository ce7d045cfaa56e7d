import { Refusal } from '../domain/refusal.js';
import { type Check, listChecks } from '../forge/github/ci.js';
import type { GitHub } from '../forge/github/connect.js';
import { refusedWith } from '../forge/github/errors.js';
import {
  enqueue,
  type LivePull,
  markReady,
  mergePull,
  readPull,
  readQueue,
  retarget,
} from '../forge/github/landing.js';
import type { MergeRules, Method } from '../forge/github/merge-rules.js';
import type { NightPull } from '../forge/github/pulls.js';
import { mergeTrees } from '../git/merge.js';
import { uninterrupted } from '../jobs/interrupt.js';
import { canRebase, catchUp, needsCatchUp, replacePull } from './catch-up.js';
import { squashCommit } from './commits.js';
import type { Entry, Landing } from './landing.js';
import { isReady } from './rehearsal.js';

export interface Site {
  github: GitHub;
  /** All of the nights' PRs. */
  pulls: NightPull[];
  rules: MergeRules;
  method: Method;
  timeoutMs: number;
  how: string;
  look(): Promise<void>;
}

export interface Wait {
  reason: string;
  patienceMs: number;
  leastMs?: number;
}

type Outcome = 'merged' | 'again' | Wait;

// GitHub works out a PR's head and whether it can merge some time after each change.
const LAG: Wait = { reason: 'GitHub to see that it can merge', patienceMs: 120_000 };
const BLOCKED: Wait = { reason: "what the branch's protection asks for, such as an approval", patienceMs: 3000 };

/** Takes one PR to merged. Each step looks afresh and does one thing, so whatever moves meanwhile is seen. */
export class PullLander {
  /** What the base should hold once it has merged. */
  tree = '';
  #queued = false;
  #hadChecks = false;
  #method: Method;

  constructor(
    private readonly landing: Landing,
    private readonly site: Site,
    private readonly entry: Entry,
  ) {
    this.#method = site.method;
  }

  async step(): Promise<Outcome> {
    const { landing, site, entry } = this;
    const { github } = site;
    const live = await readPull(github, this.#pull.number);
    if (live.merged) return 'merged';
    if (live.state !== 'open') throw new Refusal(`${entry.task.pr} was closed.`, 'Run it again, to land the others.');
    const queue = await readQueue(github, live);
    if (queue?.merged) return 'merged';
    if (queue?.isInMergeQueue) {
      this.#queued = true;
      return { reason: 'the merge queue', patienceMs: site.timeoutMs };
    }
    if (this.#queued) throw new Refusal(`${entry.task.pr} left the merge queue unmerged.`, 'Its page says why.');

    if (!(await isReady(landing, site))) return 'again';
    if (entry.head !== entry.tip) {
      const why = `holds ${entry.without}`;
      await uninterrupted(() => replacePull(landing, github, entry, { commit: entry.head, why }));
      return 'again';
    }
    if (live.head.sha !== entry.head) return LAG;
    this.tree = (await mergeTrees(landing.profile, entry.head, landing.base, landing.merged)).tree;
    const checks = await listChecks(github, entry.head);
    // A catch-up commit has no checks for a moment, which must not pass for a repository without CI.
    this.#hadChecks ||= checks.length > 0;
    if (await uninterrupted(() => this.#prepare(live, queue?.isMergeQueueEnabled))) return 'again';
    // An admin's token could merge past the protection, so only a queue is left to refuse by itself.
    const blocked = live.mergeable_state === 'blocked' && !queue?.isMergeQueueEnabled;
    const wait = this.#awaitChecks(checks) ?? (blocked ? BLOCKED : undefined);
    if (wait) return wait;
    if (live.mergeable === null || live.mergeable === false || live.mergeable_state === 'behind') return LAG;
    return uninterrupted(() => this.#merge(live, queue?.isMergeQueueEnabled));
  }

  get #pull(): NightPull {
    return this.entry.pull as NightPull;
  }

  /** Does the first thing that the PR needs before it can merge, if any. */
  async #prepare(live: LivePull, queued = false): Promise<boolean> {
    const { landing, site, entry, tree } = this;
    if (live.base.ref !== landing.branch) await retarget(site.github, this.#pull.number, landing.branch);
    else if (this.#method === 'rebase' && !queued && !(await canRebase(landing, entry, live))) {
      if (site.rules.methods.includes('squash')) this.#method = 'squash';
      else {
        const commit = await squashCommit(landing, entry, tree);
        await replacePull(landing, site.github, entry, { commit, why: 'cannot be rebased' });
      }
      landing.user.tell(`Task ${entry.task.number} cannot be rebased commit by commit, so it lands as one commit.`);
    } else if (await needsCatchUp(landing, entry, live, tree)) await catchUp(landing, entry, tree);
    else if (live.draft) await markReady(site.github, live);
    else return false;
    return true;
  }

  // Where the repository requires no check, all that run are waited for.
  #awaitChecks(all: Check[]): Wait | undefined {
    const { rules, timeoutMs } = this.site;
    if (all.length === 0 && this.#hadChecks && rules.required.length === 0)
      return { reason: 'its checks to start', patienceMs: timeoutMs };
    const checks = rules.required.length > 0 ? all.filter(({ name }) => rules.required.includes(name)) : all;
    const named = (state: string) => checks.filter((check) => check.state === state).map(({ name }) => name);
    if (named('red').length > 0)
      throw new Refusal(
        `CI failed on ${this.entry.task.pr}: ${named('red').join(', ')}.`,
        'Run it again once CI passes. The next night repairs failed CI.',
      );
    const awaited = [
      ...named('pending'),
      ...rules.required.filter((name) => !checks.some((check) => check.name === name)),
    ];
    return awaited.length > 0
      ? { reason: `its checks (${[...new Set(awaited)].sort().join(', ')})`, patienceMs: timeoutMs }
      : undefined;
  }

  async #merge(live: LivePull, queued = false): Promise<Outcome> {
    const { landing, entry } = this;
    const { github, pulls } = this.site;
    // A PR whose base is deleted gets closed, and one that merges into a merged branch lands nowhere.
    for (const child of pulls.filter(({ state, base }) => state === 'open' && base === entry.task.branch)) {
      if ((await readPull(github, child.number)).state === 'open') await retarget(github, child.number, landing.branch);
      child.base = landing.branch;
    }
    try {
      await (queued ? enqueue(github, live) : mergePull(github, this.#pull.number, entry.head, this.#method));
    } catch (error) {
      if (refusedWith(error, 405, 409) && /was modified/.test(error.message)) return LAG;
      throw refusedWith(error, 405, 422)
        ? new Refusal(`${entry.task.pr} was not merged. ${error.message}`, 'Put that right, and run it again.')
        : error;
    }
    this.#queued = queued;
    return queued ? 'again' : 'merged';
  }
}
