import { Answer, found } from './github-routes.js';

const USUAL_TYPES = ['opened', 'synchronize', 'reopened'];
const WORST_FIRST = ['pending', 'action_required', 'failure', 'timed_out', 'cancelled', 'success'];

const progress = (state) => ({
  status: state === 'pending' ? 'in_progress' : 'completed',
  conclusion: state === 'pending' ? null : state,
});

/**
 * GitHub Actions. The fake reads no workflow file, so that it shares no mistake with the product: a test says in
 * `hub.workflows` what its files mean, as `{file, types?, into?, state?, jobs: (event) => ({name: conclusion})}`.
 */
export function makeActions(hub) {
  const told = new Map();
  const events = [];
  const actions = {
    /** A PR's event holds the PR as it was then, however late its runs start. */
    emit: (type, { number, head, base, draft }) => events.push({ type, number, head, base, draft }),
    /** Notices new PRs and pushes. A change of base is neither. */
    look() {
      for (const pull of hub.workflows.length > 0 ? hub.pulls : []) {
        const { head } = hub.refresh(pull);
        if (told.get(pull) !== head) actions.emit(told.has(pull) ? 'synchronize' : 'opened', pull);
        told.set(pull, head);
      }
    },
    /** Actions is as slow as the test likes: nothing runs until this is called. */
    start() {
      actions.look();
      for (const event of events.splice(0))
        for (const { file, types = USUAL_TYPES, into = event.base, state = 'active', jobs } of hub.workflows)
          if (state === 'active' && types.includes(event.type) && into === event.base)
            actions.addRun(event.head, { file, jobs: jobs(event) });
    },
    /** `state` is for a run that its jobs do not explain. */
    addRun(head, { file = 'ci.yml', event = 'pull_request', jobs = {}, state = undefined }) {
      const run = { id: hub.runs.length + 1, head, file, event, state, at: hub.now() };
      hub.runs.push(run);
      for (const [name, state] of Object.entries(jobs))
        hub.setCheck(head, { name, state, run: run.id, log: `The log of ${name}` });
      return run;
    },
  };
  return actions;
}

/** What reports CI, as `makeRoutes` has the rest. */
export function makeCiRoutes(hub) {
  const checksOf = (ref, status) => hub.checks.filter((check) => check.head === ref && check.status === status);
  const jobsOf = (id) => hub.checks.filter(({ run }) => run === Number(id));
  const stateOf = ({ id, state }) =>
    state ?? WORST_FIRST.find((worst) => jobsOf(id).some((job) => job.state === worst)) ?? 'skipped';
  const counted = (name, list) => ({ total_count: list.length, [name]: list });
  const need = (permission) => {
    if (hub.tokenLacks.includes(permission)) throw new Answer(403, 'Resource not accessible by personal access token');
  };
  return {
    'checks/list-for-ref'({ ref }) {
      need('checks');
      const runs = checksOf(ref, false).map(({ id, name, state, log, summary, run }) => ({
        ...{ id, name, head_sha: ref, output: { summary }, ...progress(state) },
        check_suite: { id: run ? 1000 + run : 1 },
        app: { slug: log === undefined ? 'other-ci' : 'github-actions' },
      }));
      return counted('check_runs', runs);
    },
    'repos/get-combined-status-for-ref'({ ref }) {
      need('statuses');
      const statuses = checksOf(ref, true).map(({ name, state, summary }) => ({
        context: name,
        state,
        description: summary,
      }));
      return { state: 'pending', ...counted('statuses', statuses) };
    },
    'actions/list-workflow-runs-for-repo'({ head_sha }) {
      need('actions');
      const runs = hub.runs
        .filter(({ head }) => head === head_sha)
        .map((run) => ({
          ...{ id: run.id, name: run.file, path: `.github/workflows/${run.file}`, event: run.event, head_sha },
          ...{ check_suite_id: 1000 + run.id, created_at: run.at, ...progress(stateOf(run)) },
        }));
      return counted('workflow_runs', runs.toReversed());
    },
    'actions/list-jobs-for-workflow-run'({ run_id }) {
      need('actions');
      const jobs = jobsOf(run_id).map(({ id, name, state }) => ({ id, name, ...progress(state) }));
      return counted('jobs', jobs);
    },
    'actions/list-repo-workflows'() {
      need('actions');
      const listed = hub.workflows.map(({ file, state = 'active' }) => ({ path: `.github/workflows/${file}`, state }));
      return counted('workflows', listed);
    },
    'actions/download-job-logs-for-workflow-run'({ job_id }) {
      need('actions');
      return `/logs/${found(hub.checks[job_id - 1]).id}`;
    },
  };
}
