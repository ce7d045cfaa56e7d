import { Answer, found } from './github-routes.js';

/** A PR's `mergeable_state`. */
export function mergeState(hub, pull) {
  const { required = [], upToDate, approval } = pull.base === hub.defaultBranch() ? hub.protection : {};
  const reported = hub.checks.filter(({ head }) => head === pull.head);
  const checks = [...new Map(reported.map((check) => [check.name, check])).values()];
  // A job that was skipped satisfies the protection.
  const isFine = ({ state }) => ['success', 'skipped', 'neutral'].includes(state);
  const passes = (wanted) => checks.some((check) => check.name === wanted && isFine(check));
  if (!hub.mergedTree(pull)) return 'dirty';
  if (pull.draft) return 'draft';
  if (upToDate && !hub.contains(pull.branch, hub.tip(pull.base))) return 'behind';
  if (!required.every(passes) || (approval && !pull.approved)) return 'blocked';
  return checks.every(isFine) ? 'clean' : 'unstable';
}

/** Merging, as `makeRoutes` has the rest. */
export function makeLandingRoutes(hub, { pullJson }) {
  const pullAt = ({ pull_number }) => hub.refresh(found(hub.pull(pull_number)));
  return {
    'repos/get-branch-rules': () => hub.rules,

    'pulls/get'(request) {
      const pull = pullAt(request);
      const state = pull.state === 'open' ? mergeState(hub, pull) : 'unknown';
      return {
        ...pullJson(pull),
        merged: pull.state === 'merged',
        mergeable: state === 'unknown' ? null : state !== 'dirty',
        mergeable_state: state,
        rebaseable: hub.methods.includes('rebase') && Boolean(hub.rebased(pull)),
      };
    },
    'pulls/merge'({ sha, merge_method: method = 'merge', commit_title: title, ...request }) {
      const pull = pullAt(request);
      const state = mergeState(hub, pull);
      const refuse = (message) => new Answer(405, message);
      if (sha && sha !== pull.head) throw new Answer(409, 'Head branch was modified. Review and try the merge again.');
      if (pull.state !== 'open' || state === 'dirty') throw refuse('Pull Request is not mergeable');
      if (pull.draft) throw refuse('Pull Request is still a draft');
      if (!hub.methods.includes(method)) throw refuse(`The ${method} method is not allowed on this repository.`);
      if (method === 'rebase' && !hub.rebased(pull)) throw refuse("This branch can't be rebased");
      // An admin's token passes by the protection, unless the repository forbids that.
      const guarded = state === 'blocked' || state === 'behind' || hub.protection.queue;
      if (guarded && hub.permissions[hub.login] !== 'admin') throw refuse('The branch is protected.');
      if (guarded) hub.violations.push(`PR ${pull.number} was merged past the protection`);
      const commit = hub.mergePull(pull.number, { [method]: true, title, deleteBranch: hub.deletesBranches });
      return { sha: commit, merged: true, message: 'Pull Request successfully merged' };
    },
  };
}
