import { LOOPBACK_NAMES } from '../launch.js';
import { canonicalizeHost } from './sandbox-runtime.js';

export interface Address {
  host: string;
  port: number;
}

/** Where an HTTP or HTTPS URL leads, with one spelling for each host. */
export function addressOf(url: string): Address | undefined {
  if (!URL.canParse(url)) return undefined;
  const { protocol, hostname, port } = new URL(url);
  const usual = { 'http:': 80, 'https:': 443 }[protocol];
  const host = canonicalizeHost(hostname);
  return usual && host ? { host, port: port ? Number(port) : usual } : undefined;
}

export const isSameAddress = (a: Address | undefined, b: Address): a is Address =>
  a?.port === b.port && (a.host === b.host || [a, b].every(({ host }) => LOOPBACK_NAMES.includes(host)));

export const authorityOf = ({ host, port }: Address): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;
