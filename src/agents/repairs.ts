import type { Outage } from '../domain/outage.js';
import type { Agent } from '../domain/settings.js';

const PACKAGES = { claude: '@anthropic-ai/claude-code', codex: '@openai/codex', pi: '@mariozechner/pi-coding-agent' };

export const installRepair = (agent: Agent): string =>
  agent.kind === 'command'
    ? `Install ${agent.run[0]}, or correct its \`run\` under \`agents\` in nightshift.yaml.`
    : `Run: npm install -g ${PACKAGES[agent.kind]}@latest`;

export const LOGIN_REPAIRS = {
  // Jobs cannot open the keychain, where Claude Code keeps its login on macOS.
  claude: process.platform === 'darwin' ? 'Run: nightshift login' : 'Run: claude auth login',
  claudeToken: 'Run: nightshift login',
  codex: 'Run: codex login',
  pi: 'Run pi, then /login',
};

export const unknownModel = (message: string): Outage => ({
  cause: 'missing',
  message,
  repair: 'Correct the `model` under `agents` in nightshift.yaml.',
});

export const noCredit = (message: string): Outage => ({
  cause: 'limit',
  message,
  repair: "Add credit to the model provider's account.",
});

export const blockedHost = (message: string): Outage => ({
  cause: 'outage',
  message,
  repair: "Add the model's host to `sandbox.network` in nightshift.yaml.",
});

/** Classifies the text of a CLI's error field, never a model's words. Nothing is returned for a fault of the request. */
export function outageOf(message: string, loginRepair: string): Outage | undefined {
  const status = Number(message.match(/(?:^|status:? )([45]\d\d)\b/)?.[1]);
  if (/blocked by network allowlist/i.test(message)) return blockedHost(message);
  if (/quota exceeded|insufficient_quota|credit balance/i.test(message) || status === 402) return noCredit(message);
  if (status === 429 || /usage limit|rate.limit/i.test(message)) return { cause: 'limit', message };
  if (status === 401 || status === 403 || LOGGED_OUT.test(message)) {
    return { cause: 'login', message, repair: loginRepair };
  }
  if (status === 404 || /model.{0,80}(not found|not supported|does not exist)/i.test(message)) {
    return unknownModel(message);
  }
  if ((status < 500 && status !== 408) || /context window|invalid_request_error/i.test(message)) return undefined;
  return { cause: 'outage', message };
}

const LOGGED_OUT =
  /no api key|authentication failed|missing environment variable|could not be refreshed|refresh token|login-expired|(log|sign) in again|not logged in|no models? (available|selected)/i;
