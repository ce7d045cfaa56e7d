import type { Profile } from '../home/profile.js';
import type { PackageChange } from './changes.js';
import { configuredRegistries, PUBLIC_REGISTRIES, plainAddress } from './configured.js';
import type { Package } from './package.js';

/** The registry that may be asked about a package, or why none may. */
export type Origin = { registry: string } | { unknown: string; newHost?: string };

const NO_REGISTRY = 'it comes from no registry';

/**
 * An agent wrote the lockfile, so an address in it is asked only if the default branch has `used` it. A name goes to a
 * public registry only where the package manager would send it there too.
 */
export function originOf(profile: Profile, change: PackageChange, used: Package[]): Origin {
  const { ecosystem, name, url } = change;
  if (url) {
    const isKnown = used.some((old) => old.url && ownerOf(old.url) === ownerOf(url));
    return { unknown: NO_REGISTRY, newHost: isKnown ? undefined : `${ownerOf(url)} (no registry)` };
  }
  const isUnpublished = used.some((old) => old.name === name && (old.path !== undefined || old.url));
  if (isUnpublished && !change.isLocked) return { unknown: NO_REGISTRY };
  let configured: string[];
  try {
    configured = configuredRegistries(profile, change);
  } catch {
    // The parser's own message would quote the file, which may hold a token.
    return { unknown: "the package manager's configuration could not be read, so no registry was asked" };
  }
  const usual = PUBLIC_REGISTRIES[ecosystem];
  // To Cargo, no registry always means crates.io.
  const kin = ecosystem === 'cargo' ? [] : used.filter((old) => scopeOf(old.name) === scopeOf(name));
  const own = [...configured, ...registriesOf(kin)].find((registry) => registry !== usual) ?? usual;
  const named = change.registry && plainAddress(change.registry);
  // npm takes its public registry's address to mean whichever one it is set to.
  const registry = !named || (ecosystem === 'npm' && named === usual) ? own : named;
  const known = [own, ...configured, ...registriesOf(used)];
  if (!known.includes(registry)) {
    // One host may serve the registries of many people.
    const isHostKnown = known.some((other) => hostOf(other) === hostOf(registry));
    const newHost = isHostKnown ? registry.replace(/^\w+:\/\//, '') : hostOf(registry);
    return { unknown: 'the project did not use its registry before, so that was not asked', newHost };
  }
  if (!change.isPinned) return { unknown: 'no lockfile pins its version' };
  if (name.split('/').some((part) => /^\.*$/.test(part))) return { unknown: 'it has no plain name' };
  return /^https?:\/\//.test(registry) ? { registry } : { unknown: NO_REGISTRY };
}

const registriesOf = (packages: Package[]): string[] => [
  ...new Set(packages.flatMap(({ registry }) => (registry ? plainAddress(registry) : []))),
];

/** `@scope`, or the name itself if it has none. */
const scopeOf = (name: string): string => name.replace(/^(@[^/]+)\/.*/, '$1');

const urlOf = (address: string): URL | null => URL.parse(address.replace(/^git@([^:]+):/, 'ssh://$1/'));

const hostOf = (address: string): string => urlOf(address)?.host || address;

const FORGE = /^(codeload\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)$/;

/** The host, and on one where anybody may publish, the account too. */
function ownerOf(address: string): string {
  const host = hostOf(address);
  return FORGE.test(host) ? `${host}/${urlOf(address)?.pathname.split('/')[1]}` : host;
}
