import { join } from 'node:path';
import { parse as parseIni } from 'ini';
import { z } from 'zod';
import { type Env, userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { ClaudeLogin } from './claude-login.js';
import { type ClaudeSettings, helperOf } from './claude-settings.js';
import { runKeyCommand } from './key-command.js';
import { parseObject } from './lines.js';
import { BadConfig, hostsIn, pickEnv, readConfig } from './user-config.js';

type Keys = Record<string, string>;

export const CLOUD_VARIABLE =
  /^(CLAUDE_CODE_(USE_(BEDROCK|MANTLE|VERTEX|FOUNDRY)|SKIP_\w+_AUTH)|CLOUD_ML_REGION|VERTEX_REGION_\w+)$/;

const isOn = (value = ''): boolean => /^(1|true|yes|on)$/i.test(value);

/** The login of a cloud that Claude is set to use. A job gets one key for it, and never the cloud's own files. */
export async function cloudLogin(profile: Profile, settings: ClaudeSettings): Promise<ClaudeLogin | undefined> {
  const { env } = settings;
  if (isOn(env.CLAUDE_CODE_USE_BEDROCK) || isOn(env.CLAUDE_CODE_USE_MANTLE)) return bedrock(profile, settings);
  if (isOn(env.CLAUDE_CODE_USE_VERTEX)) return vertex(profile, env);
  if (!isOn(env.CLAUDE_CODE_USE_FOUNDRY)) return undefined;
  const url = env.ANTHROPIC_FOUNDRY_BASE_URL || `https://${env.ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com`;
  return {
    billed: true,
    network: hostsIn(url),
    repair: 'Set a valid ANTHROPIC_FOUNDRY_API_KEY.',
    keys: async () => pickEnv(env, (name) => name === 'ANTHROPIC_AUTH_TOKEN'),
  };
}

const AWS_KEY = /^(AWS_(BEARER_TOKEN_BEDROCK|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)|ANTHROPIC_AUTH_TOKEN)$/;
const AWS_REPAIR = 'Log in with the AWS CLI, as with `aws sso login`, or set AWS_BEARER_TOKEN_BEDROCK.';

const profilesSchema = z.record(z.string(), z.record(z.string(), z.unknown()).catch({}));
const exportedSchema = z.object({
  AccessKeyId: z.string(),
  SecretAccessKey: z.string(),
  SessionToken: z.string().optional(),
});

async function bedrock(profile: Profile, settings: ClaudeSettings): Promise<ClaudeLogin> {
  const { env } = settings;
  const name = env.AWS_PROFILE || 'default';
  const read = (path: string | undefined, usual: string) =>
    readConfig(path || join(userHome(profile.env), '.aws', usual), profilesSchema, parseIni);
  const config = await read(env.AWS_CONFIG_FILE, 'config');
  const configured = z.string().safeParse((config[`profile ${name}`] ?? config[name])?.region).data;
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || configured || 'us-east-1';
  const regions = [region, env.ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION].filter(Boolean);

  async function keys(): Promise<Keys> {
    const given = pickEnv(env, (variable) => AWS_KEY.test(variable));
    if (given.AWS_BEARER_TOKEN_BEDROCK || isOn(env.CLAUDE_CODE_SKIP_BEDROCK_AUTH)) return given;
    const helper = helperOf(settings, 'awsCredentialExport');
    if (helper) return exportedKeys('awsCredentialExport', ['/bin/sh', '-c', helper]);
    if (given.AWS_ACCESS_KEY_ID && !env.AWS_PROFILE) return given;
    const stored = (await read(env.AWS_SHARED_CREDENTIALS_FILE, 'credentials'))[name] ?? {};
    const variables = Object.entries(stored).map(([key, value]) => [key.toUpperCase(), String(value)]);
    const fixed = pickEnv(Object.fromEntries(variables), (variable) => AWS_KEY.test(variable));
    // A profile with a role only starts from its stored keys.
    if (fixed.AWS_ACCESS_KEY_ID && !stored.role_arn && !config[`profile ${name}`]?.role_arn) return fixed;
    return exportedKeys('The AWS CLI', ['aws', 'configure', 'export-credentials', '--format', 'process']);
  }

  async function exportedKeys(source: string, argv: [string, ...string[]]): Promise<Keys> {
    const printed = parseObject(await runKeyCommand(profile, { name: source, argv, env, repair: AWS_REPAIR }));
    const nested = z.object({ Credentials: exportedSchema }).safeParse(printed).data?.Credentials;
    const found = nested ?? exportedSchema.safeParse(printed).data;
    if (!found) throw new BadConfig(`${source} printed no AWS credentials.`, AWS_REPAIR);
    return {
      AWS_ACCESS_KEY_ID: found.AccessKeyId,
      AWS_SECRET_ACCESS_KEY: found.SecretAccessKey,
      AWS_SESSION_TOKEN: found.SessionToken ?? '',
    };
  }

  return {
    billed: true,
    rotates: true,
    env: { AWS_REGION: region },
    network: [
      ...hostsIn(env.ANTHROPIC_BEDROCK_BASE_URL, env.ANTHROPIC_BEDROCK_MANTLE_BASE_URL),
      ...regions.flatMap((each) => [`bedrock-runtime.${each}.amazonaws.com`, `bedrock.${each}.amazonaws.com`]),
      ...(isOn(env.CLAUDE_CODE_USE_MANTLE) ? [`bedrock-mantle.${region}.api.aws`] : []),
    ],
    repair: AWS_REPAIR,
    keys,
  };
}

function vertex(profile: Profile, env: Env): ClaudeLogin {
  const repair = 'Run: gcloud auth application-default login';
  const perModel = Object.values(pickEnv(env, (name) => name.startsWith('VERTEX_REGION_')));
  const hosts = [env.CLOUD_ML_REGION || 'us-east5', ...perModel].map(vertexHost);
  const login = { billed: true, network: [...hostsIn(env.ANTHROPIC_VERTEX_BASE_URL), ...hosts], repair };
  // A gateway signs the requests, or the user gives jobs a key file in nightshift.yaml.
  if (isOn(env.CLAUDE_CODE_SKIP_VERTEX_AUTH) || profile.settings.env.GOOGLE_APPLICATION_CREDENTIALS) {
    return { ...login, keys: async () => pickEnv(env, (name) => name === 'ANTHROPIC_AUTH_TOKEN') };
  }
  const argv: [string, ...string[]] = ['gcloud', 'auth', 'application-default', 'print-access-token'];
  return {
    ...login,
    rotates: true,
    env: { CLAUDE_CODE_SKIP_VERTEX_AUTH: '1' },
    keys: async () => ({ ANTHROPIC_AUTH_TOKEN: await runKeyCommand(profile, { name: 'gcloud', argv, env, repair }) }),
  };
}

function vertexHost(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return region.includes('-') ? `${region}-aiplatform.googleapis.com` : `aiplatform.${region}.rep.googleapis.com`;
}
