import { hostname, networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import type { Profile } from '../../home/profile.js';
import { readText } from './text.js';

const stateSchema = z.object({
  ports: z.array(z.number()).default([]),
  embedded: z.boolean().optional(),
  service: z.object({ address: z.string() }).optional(),
  server: z.object({ pid: z.number() }).optional(),
});

const stateOf = ({ home }: Profile): z.infer<typeof stateSchema> =>
  stateSchema.parse(JSON.parse(readText(join(home, 'service', 'state.json')) || '{}'));

/** The ports of this machine on which Temporal takes orders. */
export function temporalPorts(profile: Profile): number[] {
  const state = stateOf(profile);
  // A profile in Temporal's configuration file names a server too, and the service has read that.
  const addresses = [temporalAddress(profile), state.embedded === false ? (state.service?.address ?? '') : ''];
  const external = addresses.filter(isOnThisMachine).map((address) => Number(/:(\d+)$/.exec(address)?.[1] ?? 7233));
  // A development server's Web UI is 1000 above it.
  return [...new Set([...state.ports, ...external.flatMap((port) => [port, port + 1000])])];
}

/** Every port of an embedded server that is not hidden. It chooses those between its own parts anew as it starts. */
export async function serverPorts(profile: Profile): Promise<number[]> {
  const { server } = stateOf(profile);
  if (!server) return [];
  const args = ['-nPw', '-a', '-p', String(server.pid), '-iTCP', '-sTCP:LISTEN', '-Fn'];
  const found = await execa('lsof', args, { env: { PATH: '/usr/sbin:/usr/bin' }, timeout: 30_000, reject: false });
  // It exits with 1 when it finds none.
  if (found.failed && found.exitCode !== 1)
    throw new Error(`Temporal's ports could not be listed: ${found.shortMessage}`);
  return found.stdout
    .split('\n')
    .filter((line) => line.startsWith('n'))
    .map((line) => Number(line.split(':').at(-1)));
}

function isOnThisMachine(address: string): boolean {
  const host = address.replace(/:\d+$|[[\]]/g, '').toLowerCase();
  const own = Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address));
  return ['localhost', '127.0.0.1', '::1', '0.0.0.0', hostname().toLowerCase(), ...own].includes(host);
}

export const temporalAddress = ({ env: { TEMPORAL_ADDRESS: address = '' } }: Profile): string =>
  /:\d+$/.test(address) ? address : `${address}:7233`;
