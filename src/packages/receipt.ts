import pLimit from 'p-limit';
import {
  concernOf,
  type Ecosystem,
  type MovedPackage,
  type PackageFacts,
  type PackageReceipt,
} from '../domain/packages.js';
import { stepSignal } from '../home/current-step.js';
import type { Profile } from '../home/profile.js';
import { type PackageChange, packageChanges } from './changes.js';
import { type Origin, originOf } from './origin.js';
import type { Package } from './package.js';
import { LOOKUPS } from './registries.js';
import { type Ask, askWithin, whyUnanswered } from './requests.js';
import { packagesUsed } from './used.js';

const DEADLINE_MS = 60_000;
const MAX_LISTED = 300;
const MAX_ADVISORIES = 10;

/**
 * The packages that a branch adds or moves, with what their registries say of them. Nothing if there are none.
 * `trusted` is the default branch's commit: the `base` of a stacked task is an agent's work too.
 */
export async function packageReceipt(
  profile: Profile,
  { trusted, base, head }: { trusted: string; base: string; head: string },
  deadlineMs = DEADLINE_MS,
): Promise<PackageReceipt | undefined> {
  const { changes, unread } = await packageChanges(profile, base, head);
  if (changes.length + unread.length === 0) return undefined;
  const used = new Map<Ecosystem, Package[]>();
  for (const { ecosystem } of changes)
    if (!used.has(ecosystem)) used.set(ecosystem, await packagesUsed(profile, trusted, ecosystem));
  const ask = askWithin(profile.env, deadlineMs);
  const directFirst = changes.toSorted((a, b) => Number(b.isDirect) - Number(a.isDirect));
  const limit = pLimit(8);
  const origin = (change: PackageChange): Origin => originOf(profile, change, used.get(change.ecosystem) ?? []);
  const all = await Promise.all(directFirst.map((change) => limit(describe, ask, change, origin(change))));
  stepSignal()?.throwIfAborted();
  const at = new Date().toISOString();
  const weight = (moved: MovedPackage): number => (concernOf(moved, at) ? 2 : moved.advisories?.length ? 1 : 0);
  const moved = all.toSorted((a, b) => weight(b) - weight(a)).slice(0, MAX_LISTED);
  return { commit: head, at, moved, more: all.length - moved.length, unread: unread.slice(0, 20) };
}

async function describe(ask: Ask, change: PackageChange, origin: Origin): Promise<MovedPackage> {
  const { name, from, version, ecosystem } = change;
  const told = 'registry' in origin ? await lookUp(ask, origin.registry, change) : origin;
  const facts: PackageFacts = told;
  const short = (text: string): string => text.slice(0, 200);
  const licence = facts.licence || change.licence;
  return {
    ...told,
    name: short(name),
    newHost: 'newHost' in origin ? origin.newHost && short(origin.newHost) : undefined,
    from: from && short(from),
    to: short(version) || 'any',
    licence: licence && short(licence),
    // An agent wrote the lockfile, so the registry's word counts first.
    scripts: facts.scripts ?? (ecosystem === 'go' ? false : change.scripts),
    advisories: facts.advisories?.slice(0, MAX_ADVISORIES).map(short),
  };
}

async function lookUp(ask: Ask, registry: string, change: PackageChange): Promise<PackageFacts> {
  const lookup = LOOKUPS[change.ecosystem];
  if (!lookup) return { unknown: "Maven's and Ruby's registries are not asked" };
  return lookup(ask, registry, change).catch((error) => ({ unknown: whyUnanswered(error) }));
}
