import { join } from 'node:path';
import { runAgent } from '../../src/agents/run.js';
import { pointAgentsAt, startModel } from '../support/model.js';
import { makeRepo, scrubbedEnv } from '../support/repo.js';

const facts = {
  task: { number: 1, title: 'Add a greeting', body: 'Say hello.' },
  checks: [],
  allowed: [],
  taskFiles: [],
};

export const work = (more = {}) => ({ step: 'implement', ...facts, base: 'main', attempts: [], units: [], ...more });
export const review = (more = {}) => ({
  step: 'review',
  ...facts,
  ...{ base: 'main', taskBase: 'main', head: 'main', scope: 'unit', editedTests: [], decisions: [], dismissed: [] },
  ...more,
});

/** A worktree, and a way to run agents in it. */
export function workplace({ env = scrubbedEnv(), files, settings } = {}) {
  const repo = makeRepo(files, { origin: false, env });
  const cwd = join(repo.root, 'worktree');
  repo.git('worktree', 'add', '--detach', cwd);
  const profile = repo.profile(settings);
  const run = (id, agent, briefing = work(), more = {}) => runAgent(profile, { id, agent, cwd, briefing, ...more });
  return { ...repo, cwd, profile, run };
}

/** The same, with the real CLIs pointed at a scripted model. */
export async function scripted(script, { env = {}, ...options } = {}) {
  const model = await startModel(script);
  return { model, ...workplace({ ...options, env: { ...pointAgentsAt(model, scrubbedEnv()), ...env } }) };
}

export const shellAgent = (script) => ({ kind: 'command', run: ['sh', '-c', script] });
