import { join } from 'node:path';
import { z } from 'zod';
import type { Env } from '../home/paths.js';
import { LOGIN_REPAIRS } from './repairs.js';
import { readAgentFile, readConfig } from './user-config.js';

const credentialsSchema = z.object({
  claudeAiOauth: z
    .object({ accessToken: z.string(), refreshToken: z.string().nullish(), expiresAt: z.number().nullish() })
    .nullish(),
});

export interface ClaudeSubscription {
  accessToken: string;
  renewable?: boolean;
  expiresAt?: number;
  repair: string;
}

/** Where `nightshift login` keeps its token. */
export const claudeTokenFile = (home: string): string => join(home, 'claude-token');

/** A long-lived token comes first, since it never needs a refresh. */
export async function claudeSubscription(home: string, dir: string, env: Env): Promise<ClaudeSubscription | undefined> {
  if (env.CLAUDE_CODE_OAUTH_TOKEN) {
    const repair = 'Run `claude setup-token`, and set CLAUDE_CODE_OAUTH_TOKEN to the new token.';
    return { accessToken: env.CLAUDE_CODE_OAUTH_TOKEN, repair };
  }
  const kept = (await readAgentFile(claudeTokenFile(home))).trim();
  if (kept) return { accessToken: kept, repair: LOGIN_REPAIRS.claudeToken };
  const { claudeAiOauth: stored } = await readConfig(join(dir, '.credentials.json'), credentialsSchema);
  if (!stored?.accessToken) return undefined;
  return {
    accessToken: stored.accessToken,
    renewable: Boolean(stored.refreshToken),
    expiresAt: stored.expiresAt ?? undefined,
    repair: LOGIN_REPAIRS.claude,
  };
}
