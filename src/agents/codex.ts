import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { z } from 'zod';
import { userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { Adapter, BuiltIn, Launch, Turn } from './adapter.js';
import { modelSchema, strictSchema } from './answer.js';
import { CODEX_LAST_LINE, readCodex } from './codex-stream.js';
import { parseObject } from './lines.js';
import { RENEWAL_PROMPT } from './renew.js';
import { LOGIN_REPAIRS } from './repairs.js';
import { configDir, hostsIn, isLocal, linksTo, pickEnv, readConfig, userEnv } from './user-config.js';

const providerSchema = z.looseObject({
  base_url: z.string().optional(),
  env_key: z.string().optional(),
  env_http_headers: z.record(z.string(), z.string()).optional(),
  requires_openai_auth: z.boolean().optional(),
});
const configSchema = z.looseObject({
  model: z.string().optional(),
  model_provider: z.string().optional(),
  model_providers: z.record(z.string(), providerSchema).optional(),
  openai_base_url: z.string().optional(),
  chatgpt_base_url: z.string().optional(),
  features: z.looseObject({}).optional(),
});

/** What runs programs of its own, holds other credentials or names files that a job cannot reach. */
const LEFT_OUT = ['mcp_servers', 'notify', 'hooks', 'projects', 'plugins', 'otel', 'sqlite_home', 'log_dir'];
const FEATURES_OFF = ['hooks', 'apps', 'plugins', 'memories', 'shell_snapshot', 'unbounded_connection_retries'];
const EXEC = ['codex', 'exec', '--json', '--skip-git-repo-check'];

export async function openCodex(profile: Profile, agent: BuiltIn): Promise<Adapter> {
  const source = userEnv(profile);
  const dir = configDir(profile, 'codex');
  const config = await readConfig(join(dir, 'config.toml'), configSchema, parse);
  const providerName = agent.provider ?? config.model_provider ?? 'openai';
  const provider = config.model_providers?.[providerName];
  const usesOpenAiLogin = !provider || (provider.requires_openai_auth && !provider.env_key);
  const login = usesOpenAiLogin ? await codexLogin(dir) : {};
  const subscription = agent.billing === 'api' ? undefined : login.subscription;
  const billed = !subscription && !(usesOpenAiLogin && agent.billing === 'subscription');
  const apiKey = usesOpenAiLogin && billed ? source.CODEX_API_KEY || login.apiKey || source.OPENAI_API_KEY : '';
  const passed = [provider?.env_key, ...Object.values(provider?.env_http_headers ?? {})];
  const env = {
    OPENAI_API_KEY: '',
    CODEX_API_KEY: apiKey ?? '',
    ...(process.platform === 'darwin' && { SSL_CERT_FILE: source.SSL_CERT_FILE ?? '/etc/ssl/cert.pem' }),
    ...pickEnv(source, (name) => passed.includes(name) || name === 'CODEX_CA_CERTIFICATE' || name === 'TZ'),
  };
  const baseUrl = config.openai_base_url ?? source.OPENAI_BASE_URL;
  const network = hostsIn(
    provider?.base_url ?? (baseUrl || 'https://api.openai.com'),
    subscription && (config.chatgpt_base_url ?? 'https://chatgpt.com'),
  );
  const jobConfig = {
    ...Object.fromEntries(Object.entries(config).filter(([key]) => !LEFT_OUT.includes(key))),
    model_provider: providerName,
    model_providers: provider && { [providerName]: provider },
    openai_base_url: baseUrl || undefined,
    approval_policy: 'never',
    cli_auth_credentials_store: 'file',
    check_for_update_on_startup: false,
    // A login shell would replace the night's PATH.
    allow_login_shell: false,
    analytics: { enabled: false },
    features: { ...config.features, ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])) },
  };
  const exec = [...EXEC, ...(agent.model ? ['--model', agent.model] : [])];
  const links = linksTo(dir, ['AGENTS.md', 'AGENTS.override.md', 'rules', 'prompts', 'skills']);

  const launch = ({ briefing: { step }, prompt, writes, home, session }: Turn): Launch => ({
    argv: [
      ...exec,
      // Codex's own sandbox is unreliable inside ours, and needed without it.
      ...['--sandbox', profile.settings.sandbox ? 'danger-full-access' : writes ? 'workspace-write' : 'read-only'],
      ...(step === 'ping' ? [] : ['--output-schema', join(home, 'answer.json')]),
      ...(session ? ['resume', session.id] : []),
      '-',
    ],
    stdin: prompt,
    // With no refresh token to send, a refresh should fail here, in words that read as a login's fault.
    env: { ...env, CODEX_HOME: home, CODEX_REFRESH_TOKEN_URL_OVERRIDE: 'about:login-expired' },
    access: { network, read: [join(userHome(profile.env), '.agents', 'skills')] },
    lastLine: CODEX_LAST_LINE,
    home: {
      files: {
        'config.toml': stringify(jobConfig),
        'answer.json': JSON.stringify(strictSchema(modelSchema(step))),
        ...(subscription && { 'auth.json': subscription.file }),
      },
      links,
      conversations: 'sessions',
    },
  });
  const refreshUrl = pickEnv(source, (name) => name === 'CODEX_REFRESH_TOKEN_URL_OVERRIDE');
  const renew = (home: string): Launch => ({
    argv: [...exec, '--sandbox', 'read-only', '--disable', 'shell_tool', '--ephemeral', '-'],
    stdin: RENEWAL_PROMPT,
    env: { ...env, ...refreshUrl, CODEX_HOME: home },
    // Codex follows the link, and saves by renaming a new file over its target.
    access: {
      write: [dirname(realpathSync(join(dir, 'auth.json')))],
      network: [...network, 'auth.openai.com', ...hostsIn(...Object.values(refreshUrl))],
    },
    home: { files: { 'config.toml': stringify(jobConfig) }, links: linksTo(dir, ['auth.json']) },
  });
  const loginRepair = provider?.env_key ? `Set a valid ${provider.env_key}.` : LOGIN_REPAIRS.codex;
  const isFree = !usesOpenAiLogin && !passed.some(Boolean) && network.every(isLocal);
  const billedModel = billed && !isFree ? (agent.model ?? config.model ?? '') : undefined;
  return {
    billed,
    renewal: subscription && { ...subscription, launch: renew },
    launch,
    read: (job, turn) => readCodex(job, { ...turn, loginRepair, timeZone: source.TZ, billedModel }),
  };
}

const authSchema = z.looseObject({
  OPENAI_API_KEY: z.string().nullish(),
  tokens: z.looseObject({ access_token: z.string(), refresh_token: z.string().nullish() }).nullish(),
});

export interface CodexLogin {
  apiKey?: string;
  subscription?: {
    accessToken: string;
    expiresAt?: number;
    /** `auth.json` for a job: no refresh token and no API key. */
    file: string;
  };
}

async function codexLogin(dir: string): Promise<CodexLogin> {
  const { OPENAI_API_KEY: apiKey, tokens } = await readConfig(join(dir, 'auth.json'), authSchema);
  if (!tokens) return { apiKey: apiKey ?? undefined };
  const claims = parseObject(Buffer.from(tokens.access_token.split('.')[1] ?? '', 'base64url').toString());
  const expiry = z.object({ exp: z.number() }).safeParse(claims).data?.exp;
  const file = JSON.stringify({ tokens: { ...tokens, refresh_token: '' }, last_refresh: new Date().toISOString() });
  return {
    apiKey: apiKey ?? undefined,
    subscription: { accessToken: tokens.access_token, expiresAt: expiry && expiry * 1000, file },
  };
}
