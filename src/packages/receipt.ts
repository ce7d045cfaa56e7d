import pLimit from 'p-limit';
import { concernOf, type MovedPackage, type PackageFacts, type PackageReceipt } from '../domain/packages.js';
import { stepSignal } from '../home/current-step.js';
import type { Profile } from '../home/profile.js';
import { type PackageChange, packageChanges } from './changes.js';
import { originOf } from './origin.js';
import { LOOKUPS } from './registries.js';
import { type Ask, askWithin, whyUnanswered } from './requests.js';

const DEADLINE_MS = 60_000;
const MAX_LISTED = 300;
const MAX_ADVISORIES = 10;

/** The packages that a branch adds or moves, with what their registries say of them. Nothing if there are none. */
export async function packageReceipt(
  profile: Profile,
  { base, head }: { base: string; head: string },
  deadlineMs = DEADLINE_MS,
): Promise<PackageReceipt | undefined> {
  const { changes, unread } = await packageChanges(profile, base, head);
  if (changes.length + unread.length === 0) return undefined;
  const ask = askWithin(profile.env, deadlineMs);
  const limit = pLimit(8);
  const directFirst = changes.toSorted((a, b) => Number(b.isDirect) - Number(a.isDirect));
  const all = await Promise.all(directFirst.map((change) => limit(describe, profile, ask, change)));
  stepSignal()?.throwIfAborted();
  const at = new Date().toISOString();
  const weight = (moved: MovedPackage): number => (concernOf(moved, at) ? 2 : moved.advisories?.length ? 1 : 0);
  const moved = all.toSorted((a, b) => weight(b) - weight(a)).slice(0, MAX_LISTED);
  return { commit: head, at, moved, more: all.length - moved.length, unread: unread.slice(0, 20) };
}

async function describe(profile: Profile, ask: Ask, change: PackageChange): Promise<MovedPackage> {
  const { name, from, version, ecosystem } = change;
  const origin = originOf(profile, change);
  const told = 'registry' in origin ? await lookUp(ask, origin.registry, change) : origin;
  const facts: PackageFacts = told;
  const short = (text: string): string => text.slice(0, 200);
  const licence = facts.licence || change.licence;
  return {
    ...told,
    name: short(name),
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
