import { resolve } from 'node:path';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { messageOf, Refusal } from '../domain/refusal.js';
import { type Env, userHome } from '../home/paths.js';
import type { Launch } from './files.js';

type Options = Pick<NativeConnectionOptions, 'tls' | 'metadata'> & { apiKey?: string };

const setting = /^TEMPORAL_(ADDRESS|NAMESPACE|API_KEY|PROFILE|CONFIG_FILE|TLS(_\w+)?|GRPC_META_\w+)$/;

/** The server that Temporal's standard variables name, if they name one. */
export async function externalServer(env: Env): Promise<Launch['external']> {
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(env).sort()) {
    // The worker has another working folder than the shell.
    if (value && setting.test(name)) variables[name] = /_(PATH|FILE)$/.test(name) ? resolve(value) : value;
  }
  if (Object.keys(variables).length === 0) return undefined;
  variables.HOME = userHome(env);
  if (env.XDG_CONFIG_HOME) variables.XDG_CONFIG_HOME = env.XDG_CONFIG_HOME;
  const { connectionOptions, namespace = 'default' } = await loadConfig(variables);
  return { address: connectionOptions.address ?? 'localhost:7233', namespace, variables };
}

/** TLS, API key and headers: none for the embedded server. */
export async function credentials(external: Launch['external']): Promise<Options> {
  if (!external) return {};
  const { tls, apiKey, metadata } = (await loadConfig(external.variables)).connectionOptions;
  return { tls, apiKey, metadata };
}

/** Reads Temporal's variables, and the profile and certificates that they name. */
async function loadConfig(variables: Record<string, string>): Promise<ClientConnectConfig> {
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  try {
    return loadClientConnectConfig({ overrideEnvVars: variables });
  } catch (error) {
    throw new Refusal(
      `The TEMPORAL_* settings cannot be used: ${messageOf(error)}`,
      'Correct them, or unset them to use the embedded server.',
    );
  }
}
