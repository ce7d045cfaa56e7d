/**
 * What stands in for a payload that was not encrypted with the key, on a server whose payloads must be. Anyone may have
 * sent it. It keeps a short value, such as the task that a `skip` names.
 */
export interface Keyless {
  $keyless: unknown;
}

/** In place of any other value. It fits no schema, where null would pass for "no input". */
export const UNREADABLE = { unreadable: true };

export const isKeyless = (value: unknown): value is Keyless =>
  typeof value === 'object' && value !== null && '$keyless' in value;

/** For the few values that need no key. */
export const fromAnyone = (value: unknown): unknown => (isKeyless(value) ? value.$keyless : value);

export const NO_KEY = "It did not come with this service's key.";

export const GIVE_KEY = 'Set NIGHTSHIFT_KEY to what `nightshift service key` prints on the machine that runs `start`.';

/** Goes inside an encrypted update, so that a copy of it is of no use under another id or in another run. */
export const stampOf = (runId: string, updateId: string): string => `${runId} ${updateId}`;
