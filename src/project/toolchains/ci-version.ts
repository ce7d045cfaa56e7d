import type { Ci } from '../ci/read.js';
import type { Install, Language, Pin } from './language.js';
import { rangePin } from './pins.js';

/**
 * The major versions that CI runs on, as one more limit. It counts only where no file chooses a version, the shell's
 * own is none of them, and one that the files allow is installed.
 */
export async function pinOfCi(
  language: Language,
  { toolchains }: Pick<Ci, 'toolchains'>,
  { pins, own, installed }: { pins: Pin[]; own?: Install; installed: () => Promise<Install[]> },
): Promise<Pin[]> {
  const versions = toolchains.filter(({ name }) => name === language.name.toLowerCase());
  const majors = versions.map(({ version }) => /^v?(?:1\.)?(\d+)(\.|$)/.exec(version)?.[1]);
  // A name such as `lts/*` may well mean the shell's own.
  if (majors.includes(undefined) || pins.some(({ isRange }) => !isRange)) return [];
  const [pin] = rangePin(['CI', [...new Set(majors)].join(' || ')], 1);
  if (!pin || (own && pin.fits(own))) return [];
  return (await installed()).some((install) => [pin, ...pins].every(({ fits }) => fits(install))) ? [pin] : [];
}
