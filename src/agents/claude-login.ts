import { join } from 'node:path';
import { z } from 'zod';
import type { Env } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { BuiltIn } from './adapter.js';
import { type ClaudeSettings, helperOf } from './claude-settings.js';
import { runKeyCommand } from './key-command.js';
import { LOGIN_REPAIRS } from './repairs.js';
import { hostsIn, pickEnv, readAgentFile, readConfig } from './user-config.js';

const credentialsSchema = z.object({
  claudeAiOauth: z
    .object({
      accessToken: z.string(),
      refreshToken: z.string().nullish(),
      expiresAt: z.number().nullish(),
      subscriptionType: z.string().nullish(),
      rateLimitTier: z.string().nullish(),
    })
    .nullish(),
});

/** How Claude reaches its model, and who pays. */
export interface ClaudeLogin {
  billed: boolean;
  /** The variables that hold a secret, for one job. */
  keys(): Promise<Record<string, string>>;
  /** A command makes the keys, so they may expire and be made again. */
  rotates?: boolean;
  env?: Record<string, string>;
  network: string[];
  repair: string;
  subscription?: ClaudeSubscription;
}

export interface ClaudeSubscription {
  accessToken: string;
  renewable?: boolean;
  expiresAt?: number;
  /** The plan, from which Claude chooses its default model. A token alone does not tell it. */
  plan?: Record<string, string>;
  repair: string;
}

const KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];

/** A subscription comes first. The keys follow in Claude's own order. */
export async function anthropicLogin(profile: Profile, agent: BuiltIn, settings: ClaudeSettings): Promise<ClaudeLogin> {
  const { dir, env, consoleKey } = settings;
  const network = hostsIn(env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com');
  const none = { billed: agent.billing !== 'subscription', network, repair: LOGIN_REPAIRS.claude };
  const subscription = agent.billing === 'api' ? undefined : await claudeSubscription(profile.home, dir, env);
  if (subscription) {
    const { accessToken, plan, repair } = subscription;
    const keys = async () => ({ CLAUDE_CODE_OAUTH_TOKEN: accessToken });
    return { billed: false, network, repair, subscription, env: plan, keys };
  }
  if (!none.billed) return { ...none, keys: async () => ({}) };
  const given = pickEnv(env, (name) => KEYS.includes(name));
  const [variable] = Object.keys(given);
  if (variable) return { ...none, repair: `Set a valid ${variable}. ${none.repair}`, keys: async () => given };
  const helper = helperOf(settings, 'apiKeyHelper');
  if (!helper) return { ...none, keys: async () => pickEnv({ ANTHROPIC_API_KEY: consoleKey }, () => true) };
  return {
    ...none,
    rotates: true,
    repair: "Make the apiKeyHelper in Claude's settings print a valid key.",
    keys: async () => {
      const key = await runKeyCommand(profile, { name: 'apiKeyHelper', argv: ['/bin/sh', '-c', helper], env });
      // Claude sends a helper's key in both headers.
      return Object.fromEntries(KEYS.map((name) => [name, key]));
    },
  };
}

/** Where `nightshift login` keeps its token. */
export const claudeTokenFile = (home: string): string => join(home, 'claude-token');

/** A long-lived token comes first, since it never needs a refresh. */
export async function claudeSubscription(home: string, dir: string, env: Env): Promise<ClaudeSubscription | undefined> {
  if (env.CLAUDE_CODE_OAUTH_TOKEN)
    return { accessToken: env.CLAUDE_CODE_OAUTH_TOKEN, repair: LOGIN_REPAIRS.claudeVariable };
  const kept = (await readAgentFile(claudeTokenFile(home))).trim();
  if (kept) return { accessToken: kept, repair: LOGIN_REPAIRS.claudeToken };
  const { claudeAiOauth: stored } = await readConfig(join(dir, '.credentials.json'), credentialsSchema);
  if (!stored?.accessToken) return undefined;
  return {
    accessToken: stored.accessToken,
    renewable: Boolean(stored.refreshToken),
    expiresAt: stored.expiresAt ?? undefined,
    plan: {
      CLAUDE_CODE_SUBSCRIPTION_TYPE: stored.subscriptionType ?? '',
      CLAUDE_CODE_RATE_LIMIT_TIER: stored.rateLimitTier ?? '',
    },
    repair: LOGIN_REPAIRS.claude,
  };
}
