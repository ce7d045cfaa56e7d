import type { Denial } from '../domain/briefing.js';

/** A refusal that one more entry in a list of the `sandbox` settings would lift. */
export const sandboxDenial = (call: string, key: string, entry: string | number): Denial => ({
  call,
  setting: `sandbox: {${key}: [${JSON.stringify(entry)}]}`,
});

export function hostDenial(host: string, port: number): Denial {
  const name = host.includes(':') ? `[${host}]` : host;
  return sandboxDenial(`connect to ${name}:${port}`, 'network', port === 443 || port === 80 ? name : `${name}:${port}`);
}
