import { join } from 'node:path';
import { z } from 'zod';
import { parseObject } from './lines.js';
import { readConfig } from './user-config.js';

const authSchema = z.looseObject({
  OPENAI_API_KEY: z.string().nullish(),
  tokens: z
    .looseObject({ access_token: z.string(), id_token: z.string().nullish(), refresh_token: z.string().nullish() })
    .nullish(),
});

export interface CodexLogin {
  apiKey?: string;
  subscription?: {
    accessToken: string;
    expiresAt?: number;
    /** `auth.json` for a job: no refresh token and no API key. */
    file: string;
    /** Those that are in that file. */
    tokens: string[];
  };
}

export async function codexLogin(dir: string): Promise<CodexLogin> {
  const { OPENAI_API_KEY: apiKey, tokens } = await readConfig(join(dir, 'auth.json'), authSchema);
  if (!tokens) return { apiKey: apiKey ?? undefined };
  const claims = parseObject(Buffer.from(tokens.access_token.split('.')[1] ?? '', 'base64url').toString());
  const expiry = z.object({ exp: z.number() }).safeParse(claims).data?.exp;
  const file = JSON.stringify({ tokens: { ...tokens, refresh_token: '' }, last_refresh: new Date().toISOString() });
  return {
    apiKey: apiKey ?? undefined,
    subscription: {
      accessToken: tokens.access_token,
      expiresAt: expiry && expiry * 1000,
      file,
      tokens: [tokens.access_token, tokens.id_token ?? ''],
    },
  };
}
