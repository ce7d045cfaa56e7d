import { join } from 'node:path';
import { execa } from 'execa';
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

const HEADLESS = {
  claude: ['-p', '--permission-mode', 'dontAsk', '--allowedTools', 'Bash,Read,Edit,Write', '--', 'Go.'],
  codex: ['exec', '--sandbox', 'danger-full-access', 'Go.'],
  pi: ['-p', '--offline', '--model', 'scripted', 'Go.'],
};

/** What the model was sent by the CLI in the user's checkout, and by the same CLI in a job. */
export async function compare({ model, run, repo, env }, agent, briefing = work()) {
  const sent = () => {
    const { body, results, headers } = model.requests.at(-1);
    const marks = [...new Set(JSON.stringify(body).match(/MARK-[\w-]+/g))].sort();
    return { marks, results, model: body.model, key: [headers.authorization, headers['x-api-key']] };
  };
  // Outside the sandbox, the model's server stands in as a proxy that forwards nothing.
  const offline = { HTTPS_PROXY: model.url, NO_PROXY: '127.0.0.1' };
  const quiet = { ...env, ...offline, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
  await execa(agent.kind, HEADLESS[agent.kind], { cwd: repo, env: quiet, extendEnv: false, stdin: 'ignore' });
  const byHand = sent();
  expect(await run('t1.a', agent, briefing)).toMatchObject({ end: 'answered' });
  return { byHand, atNight: sent() };
}
