import { Refusal } from '../domain/refusal.js';
import { refusedWith } from '../forge/github/errors.js';
import { enqueue, markReady, mergePull, readQueue, retarget } from '../forge/github/landing.js';
import { type LivePull, readPull } from '../forge/github/live-pull.js';
import type { Method } from '../forge/github/merge-rules.js';
import type { NightPull } from '../forge/github/pulls.js';
import { uninterrupted } from '../jobs/interrupt.js';
import { mergingPackages } from '../packages/merge.js';
import { canRebase, catchUp, needsCatchUp, replacePull } from './catch-up.js';
import { CiGate } from './ci-gate.js';
import { squashCommit } from './commits.js';
import type { Entry, Landing, Site, Wait } from './landing.js';
import { isReady } from './rehearsal.js';

type Outcome = 'merged' | 'again' | Wait;

// GitHub works out a PR's head and whether it can merge some time after each change.
const LAG: Wait = { reason: 'GitHub to see that it can merge', patienceMs: 120_000 };
const BLOCKED: Wait = { reason: "what the branch's protection asks for, such as an approval", patienceMs: 3000 };

/** Takes one PR to merged. Each step looks afresh and does one thing, so whatever moves meanwhile is seen. */
export class PullLander {
  /** What the base should hold once it has merged. */
  tree = '';
  #queued = false;
  #method: Method;
  readonly #ci: CiGate;

  constructor(
    private readonly landing: Landing,
    private readonly site: Site,
    private readonly entry: Entry,
  ) {
    this.#method = site.method;
    this.#ci = new CiGate(landing, site, entry);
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
      await uninterrupted(() =>
        this.#ci.pushing(() => replacePull(landing, github, entry, { commit: entry.head, why })),
      );
      return 'again';
    }
    if (live.head.sha !== entry.head) return LAG;
    this.tree = (await mergingPackages(landing.profile, 'land')(entry.head, landing.base, landing.merged)).tree;
    if (await uninterrupted(() => this.#prepare(live, queue?.isMergeQueueEnabled))) return 'again';
    // An admin's token could merge past the protection, so only a queue is left to refuse by itself.
    const blocked = live.mergeable_state === 'blocked' && !queue?.isMergeQueueEnabled;
    const wait = (await this.#ci.check(live, this.tree)) ?? (blocked ? BLOCKED : undefined);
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
    // Before any push, so that the CI which that starts sees a PR that is ready.
    else if (live.draft) await markReady(site.github, live);
    else if (this.#method === 'rebase' && !queued && !(await canRebase(landing, entry, live))) {
      if (site.rules.methods.includes('squash')) this.#method = 'squash';
      else {
        const commit = await squashCommit(landing, entry, tree);
        await this.#ci.pushing(() => replacePull(landing, site.github, entry, { commit, why: 'cannot be rebased' }));
      }
      landing.user.tell(`Task ${entry.task.number} cannot be rebased commit by commit, so it lands as one commit.`);
    } else if (await needsCatchUp(landing, entry, live, tree))
      await this.#ci.pushing(() => catchUp(landing, entry, tree));
    else return false;
    return true;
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
      await (queued ? enqueue(github, live) : mergePull(github, live, entry.head, this.#method));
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
