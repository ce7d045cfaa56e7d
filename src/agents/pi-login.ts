import { join } from 'node:path';
import { z } from 'zod';
import type { Env } from '../home/paths.js';
import type { BuiltIn } from './adapter.js';
import { hostsIn, isLocal, pickEnv, readConfig } from './user-config.js';

const text = z.string().optional();
const authSchema = z.record(
  z.string(),
  z.looseObject({ type: z.string(), key: text, access: text, expires: z.number().optional() }),
);
const providerSchema = z.looseObject({
  baseUrl: text,
  apiKey: text,
  headers: z.record(z.string(), z.string()).optional(),
  models: z.array(z.looseObject({ id: z.string(), baseUrl: text, cost: z.unknown().optional() })).optional(),
});
const modelsSchema = z.object({ providers: z.record(z.string(), providerSchema).default({}) });

export interface PiLogin {
  provider?: string;
  billed: boolean;
  subscription?: { accessToken: string; expiresAt?: number };
  /** `auth.json` and `models.json`, with the one provider and no refresh token. */
  auth: string;
  models: string;
  env: Record<string, string>;
  network: string[];
  /** The billed models that pi has no price for, and reports as free. */
  unpriced: string[];
}

export async function piLogin(dir: string, agent: BuiltIn, source: Env, usual?: string): Promise<PiLogin> {
  const auth = await readConfig(join(dir, 'auth.json'), authSchema);
  const { providers } = await readConfig(join(dir, 'models.json'), modelsSchema);
  const known = Object.keys({ ...providers, ...auth, ...PI_PROVIDERS });
  const provider =
    agent.provider ??
    known.find((name) => agent.model?.startsWith(`${name}/`)) ??
    known.find((name) => providers[name]?.models?.some(({ id }) => id === agent.model)) ??
    usual ??
    known.find((name) => providers[name] || auth[name] || source[PI_PROVIDERS[name]?.[0] ?? '']);
  const name = provider ?? '';
  const custom = providers[name];
  const stored = auth[name]?.type === 'oauth' && agent.billing === 'api' ? undefined : auth[name];
  const subscription = stored?.access ? { accessToken: stored.access, expiresAt: stored.expires } : undefined;
  const billed = !subscription && agent.billing !== 'subscription';
  const [key, ...hosts] = PI_PROVIDERS[name] ?? [];
  // pi reads each of these as a variable's name first.
  const named = [key, custom?.apiKey, stored?.key, ...Object.values(custom?.headers ?? {})];
  const variables = named.map((value) => value?.replace(/^\$\{?|\}$/g, ''));
  const entry = subscription ? { ...stored, refresh: '' } : billed ? stored : undefined;
  const network = [...hosts, ...hostsIn(custom?.baseUrl, ...(custom?.models ?? []).map(({ baseUrl }) => baseUrl))];
  const paid = billed && !network.every(isLocal) ? (custom?.models ?? []) : [];
  return {
    provider,
    billed,
    subscription,
    auth: JSON.stringify({ [name]: entry }),
    models: JSON.stringify({ providers: { [name]: custom } }),
    env: billed ? pickEnv(source, (variable) => variables.includes(variable)) : {},
    network,
    unpriced: paid.filter(({ cost }) => !cost).map(({ id }) => id),
  };
}

/** pi's built-in providers: the variable that holds the key, then the hosts of the model and of its login. */
const PI_PROVIDERS: Record<string, [key: string | undefined, ...hosts: string[]]> = {
  anthropic: ['ANTHROPIC_API_KEY', 'api.anthropic.com', 'platform.claude.com'],
  openai: ['OPENAI_API_KEY', 'api.openai.com'],
  'openai-codex': [undefined, 'chatgpt.com', 'auth.openai.com'],
  google: ['GEMINI_API_KEY', 'generativelanguage.googleapis.com'],
  'github-copilot': ['COPILOT_GITHUB_TOKEN', '*.githubcopilot.com'],
  openrouter: ['OPENROUTER_API_KEY', 'openrouter.ai'],
  deepseek: ['DEEPSEEK_API_KEY', 'api.deepseek.com'],
  groq: ['GROQ_API_KEY', 'api.groq.com'],
  cerebras: ['CEREBRAS_API_KEY', 'api.cerebras.ai'],
  xai: ['XAI_API_KEY', 'api.x.ai'],
  mistral: ['MISTRAL_API_KEY', 'api.mistral.ai'],
  fireworks: ['FIREWORKS_API_KEY', 'api.fireworks.ai'],
  zai: ['ZAI_API_KEY', 'api.z.ai'],
  minimax: ['MINIMAX_API_KEY', 'api.minimax.io'],
  moonshotai: ['MOONSHOT_API_KEY', 'api.moonshot.ai'],
  'kimi-coding': ['KIMI_API_KEY', 'api.kimi.com'],
  opencode: ['OPENCODE_API_KEY', 'opencode.ai'],
  'vercel-ai-gateway': ['AI_GATEWAY_API_KEY', 'ai-gateway.vercel.sh'],
};
