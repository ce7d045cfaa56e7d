import type { Agent } from '../domain/settings.js';

const PACKAGES = { claude: '@anthropic-ai/claude-code', codex: '@openai/codex', pi: '@mariozechner/pi-coding-agent' };

export const installRepair = (agent: Agent): string =>
  agent.kind === 'command'
    ? `Install ${agent.run[0]}, or correct its \`run\` under \`agents\` in nightshift.yaml.`
    : `Run: npm install -g ${PACKAGES[agent.kind]}@latest`;

const SET_TOKEN = 'Run `claude setup-token`, and set CLAUDE_CODE_OAUTH_TOKEN to the token that it prints.';

export const LOGIN_REPAIRS = {
  // Jobs cannot open the keychain, where Claude Code keeps its login on macOS.
  claude: process.platform === 'darwin' ? SET_TOKEN : 'Run: claude auth login',
  claudeVariable: SET_TOKEN,
  claudeToken: 'Run: nightshift login',
  codex: 'Run: codex login',
  pi: 'Run pi, then /login',
};
