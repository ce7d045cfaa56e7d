import semver from 'semver';
import type { Install, Language, Pin } from './language.js';

/** The install that serves the pins best. The shell's `own` is kept unless another serves them better. */
export function bestInstall(
  { lineDigits }: Language,
  pins: Pin[],
  own: Install | undefined,
  others: Install[],
): Install | undefined {
  const merits = (install: Install): number[] => {
    const count = (holds: (pin: Pin) => boolean) => pins.filter(holds).length;
    const line = semver.major(install.version) * 1000 + (lineDigits === 2 ? semver.minor(install.version) : 0);
    const isTooOld = pins.some(({ oldest }) => oldest && semver.lt(install.version, oldest));
    // The weightiest first. Last comes the line that is nearest to the one asked for.
    return [
      count((pin) => !pin.isRange && pin.fits(install)),
      count((pin) => pin.isRange && pin.fits(install)),
      count((pin) => pin.isNear(install)),
      isTooOld ? line : Number.MAX_SAFE_INTEGER,
      Number(install === own),
      -line,
    ];
  };
  const bestFirst = (one: Install, other: Install): number => {
    const ofOne = merits(one);
    const leads = merits(other).map((merit, at) => merit - (ofOne[at] ?? 0));
    return leads.find((lead) => lead !== 0) ?? semver.rcompare(one.version, other.version);
  };
  return [...(own ? [own] : []), ...others].sort(bestFirst)[0];
}
