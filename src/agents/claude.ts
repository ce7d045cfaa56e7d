import { join } from 'node:path';
import { z } from 'zod';
import type { Profile } from '../home/profile.js';
import type { Adapter, BuiltIn, Launch, Turn } from './adapter.js';
import { modelSchema } from './answer.js';
import { claudeSubscription } from './claude-login.js';
import { CLAUDE_LAST_LINE, readClaude } from './claude-stream.js';
import { RENEWAL_PROMPT } from './renew.js';
import { LOGIN_REPAIRS } from './repairs.js';
import { configDir, hostsIn, linksTo, pickEnv, readConfig, userEnv } from './user-config.js';

const INSTRUCTIONS = ['CLAUDE.md', 'rules', 'skills', 'agents', 'commands', 'output-styles', 'plugins'];
const KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];
const PASSED =
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(MAX_OUTPUT_TOKENS|MAX_RETRIES|SUBAGENT_MODEL|EFFORT_LEVEL)|MAX_THINKING_TOKENS|API_TIMEOUT_MS)$/;
const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
};
const settingsSchema = z.looseObject({ env: z.record(z.string(), z.coerce.string()).optional() });

export async function openClaude(profile: Profile, agent: BuiltIn): Promise<Adapter> {
  const dir = configDir(profile, 'claude');
  const { env: settingsEnv, apiKeyHelper, ...settings } = await readConfig(join(dir, 'settings.json'), settingsSchema);
  const source = { ...userEnv(profile), ...settingsEnv };
  const login = agent.billing === 'api' ? undefined : await claudeSubscription(profile.home, dir, source);
  const billed = !login && agent.billing !== 'subscription';
  const env = {
    ...pickEnv(source, (name) => PASSED.test(name)),
    ...(billed ? {} : Object.fromEntries(KEYS.map((name) => [name, '']))),
    ...QUIET,
  };
  const network = hostsIn(source.ANTHROPIC_BASE_URL || 'https://api.anthropic.com');
  const key = billed && KEYS.find((name) => source[name]);
  const repair = login?.repair ?? (key ? `Set a valid ${key}. ${LOGIN_REPAIRS.claude}` : LOGIN_REPAIRS.claude);
  // Claude's own sandbox cannot start inside ours.
  const overrides = { disableAllHooks: true, ...(profile.settings.sandbox && { sandbox: { enabled: false } }) };
  const argv = [
    ...['claude', '-p', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'dontAsk'],
    ...['--settings', JSON.stringify(overrides), '--strict-mcp-config'],
    ...(agent.model ? ['--model', agent.model] : []),
  ];

  const launch = (turn: Turn): Launch => ({
    argv: [...argv, '--setting-sources', 'user,project', ...turnFlags(turn, profile.settings.sandbox !== false)],
    stdin: turn.prompt,
    env: {
      ...env,
      ...(turn.briefing.step === 'ping' && { CLAUDE_CODE_MAX_RETRIES: '1' }),
      CLAUDE_CODE_OAUTH_TOKEN: login?.accessToken ?? '',
      CLAUDE_CONFIG_DIR: turn.home,
      BASH_DEFAULT_TIMEOUT_MS: String(turn.shellTimeoutMs),
      BASH_MAX_TIMEOUT_MS: String(turn.shellTimeoutMs),
    },
    access: { network },
    lastLine: CLAUDE_LAST_LINE,
    home: {
      files: { 'settings.json': JSON.stringify({ ...settings, hooks: undefined, ...(billed && { apiKeyHelper }) }) },
      links: linksTo(dir, INSTRUCTIONS),
      conversations: 'projects',
    },
  });
  const renew: Launch = {
    argv: [...argv, '--setting-sources', '', '--tools', '', '--no-session-persistence'],
    stdin: RENEWAL_PROMPT,
    env: { ...env, CLAUDE_CONFIG_DIR: dir, CLAUDE_CODE_MAX_RETRIES: '2' },
    access: {
      write: [dir],
      network: [...network, 'platform.claude.com', 'console.anthropic.com', 'api.anthropic.com'],
    },
  };
  return {
    billed,
    renewal: login?.renewable ? { ...login, launch: () => renew } : undefined,
    launch,
    read: (job, { session }) => readClaude(job.stdout, repair, session),
  };
}

function turnFlags({ briefing: { step }, writes, session, budget }: Turn, sandboxed: boolean): string[] {
  if (step === 'ping') return ['--tools', ''];
  const tools = ['Bash', 'Read', 'Glob', 'Grep', 'Skill', 'Task'];
  const editors = writes ? ['Edit', 'Write', 'NotebookEdit'] : [];
  // The sandbox confines writes, and leaves the job its temp folder. Without it, Claude has to.
  const allowed = sandboxed ? ['Edit', 'Write', 'NotebookEdit'] : writes ? ['Edit(./**)'] : [];
  return [
    ...['--tools', [...tools, ...editors].join()],
    ...['--allowedTools', [...tools, ...allowed].join()],
    ...['--json-schema', JSON.stringify(modelSchema(step))],
    ...(session ? ['--resume', session.id] : []),
    ...(budget === undefined ? [] : ['--max-budget-usd', Math.max(budget, 0.01).toFixed(2)]),
  ];
}
