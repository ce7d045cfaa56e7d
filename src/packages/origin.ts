import type { Profile } from '../home/profile.js';
import type { PackageChange } from './changes.js';
import { configuredRegistries, PUBLIC_REGISTRIES, plainAddress } from './configured.js';

/** The registry that may be asked about a package, or why none may. */
export type Origin = { registry: string } | { unknown: string; newHost?: string };

/**
 * An agent wrote the lockfile, so an address in it is asked only if the project used it before. A name goes to a public
 * registry only where the package manager would send it there too.
 */
export function originOf(profile: Profile, change: PackageChange): Origin {
  const { ecosystem, url, before } = change;
  if (url) {
    const isKnown = before.some((old) => old.url && hostOf(old.url) === hostOf(url));
    const newHost = isKnown ? undefined : `${hostOf(url)} (no registry)`;
    return { unknown: 'it comes from no registry', newHost };
  }
  let configured: string[];
  try {
    configured = configuredRegistries(profile, change);
  } catch {
    // The parser's own message would quote the file, which may hold a token.
    return { unknown: "the package manager's configuration could not be read, so no registry was asked" };
  }
  const usual = PUBLIC_REGISTRIES[ecosystem];
  const own = configured.find((registry) => registry !== usual) ?? usual;
  const named = change.registry && plainAddress(change.registry);
  // npm takes its public registry's address to mean whichever one it is set to.
  const registry = !named || (ecosystem === 'npm' && named === usual) ? own : named;
  const known = [own, ...configured, ...before.flatMap((old) => (old.registry ? plainAddress(old.registry) : []))];
  if (!known.includes(registry)) {
    const isNew = !known.some((other) => hostOf(other) === hostOf(registry));
    const unknown = 'the project did not use its registry before, so that was not asked';
    return { unknown, newHost: isNew ? hostOf(registry) : undefined };
  }
  if (!change.isPinned) return { unknown: 'no lockfile pins its version' };
  return /^https?:\/\//.test(registry) ? { registry } : { unknown: 'it comes from no registry' };
}

export const hostOf = (address: string): string =>
  URL.parse(address.replace(/^git@([^:]+):/, 'ssh://$1/'))?.host || address.slice(0, 100);
