import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import { messageOf, Refusal } from '../domain/refusal.js';

/** Reads Temporal's variables, and the profile and certificates that they name. */
export function readEnvConfig(variables: Record<string, string>): ClientConnectConfig {
  try {
    return loadClientConnectConfig({ overrideEnvVars: variables });
  } catch (error) {
    throw new Refusal(
      `The TEMPORAL_* settings cannot be used: ${messageOf(error)}`,
      'Correct them, or unset them to use the embedded server.',
    );
  }
}
