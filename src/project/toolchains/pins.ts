import semver from 'semver';
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { attempt } from '../ecosystems/ecosystem.js';
import type { Folder, Language, Pin } from './language.js';

/** A file, and the version that it names. */
export type Named = [file: string, text: string | undefined];

/** A choice such as `v20` or `3.12.1`. Any other name, such as `system`, is left to its version manager. */
export function versionPin([file, text = '']: Named, lineDigits: Language['lineDigits']): Pin[] {
  const name = /^v?(\d+(?:\.\d+){0,2})(?:\.x)*$/.exec(text)?.[1];
  if (!name || !semver.validRange(name)) return [];
  const line = name.split('.').slice(0, lineDigits).join('.');
  return [
    {
      file,
      wanted: name,
      name,
      isRange: false,
      oldest: semver.minVersion(name)?.version,
      fits: ({ version }) => semver.satisfies(version, name),
      isNear: ({ version }) => semver.satisfies(version, line),
    },
  ];
}

/** A limit in npm's notation. */
export function rangePin([file, text]: Named, lineDigits: Language['lineDigits'], wanted = text): Pin[] {
  const oldest = text && semver.validRange(text) && semver.minVersion(text)?.version;
  if (!oldest) return [];
  const name = oldest.split('.').slice(0, lineDigits).join('.');
  const fits: Pin['fits'] = ({ version }) => semver.satisfies(version, text);
  return [{ file, wanted: (wanted ?? text).replace(/\s+/g, ' '), name, isRange: true, oldest, fits, isNear: fits }];
}

/** The first word of a file such as `.nvmrc`. */
export const inOwnFile = (folder: Folder, name: string): Named => [
  folder.path(name),
  rowsOf(folder.text(name))[0]?.[0],
];

const MISE_FILES = ['mise.toml', '.mise.toml', '.config/mise.toml', '.config/mise/config.toml', '.mise/config.toml'];
export const MANAGER_FILES = [...MISE_FILES, '.tool-versions'];

const miseVersion = z.union([z.string(), z.object({ version: z.string() }).transform(({ version }) => version)]);
const miseSchema = z.object({ tools: z.record(z.string(), z.unknown()) });

/** What mise's and asdf's files say of a tool that goes by these names. */
export function inManagerFiles(folder: Folder, ...tools: string[]): Named[] {
  const ofMise = MISE_FILES.map((name): Named => {
    const listed = readToml(folder, name, miseSchema)?.tools;
    return [folder.path(name), miseVersion.safeParse(tools.flatMap((tool) => listed?.[tool] ?? [])[0]).data];
  });
  const row = rowsOf(folder.text('.tool-versions')).find(([tool = '']) => tools.includes(tool));
  return [...ofMise, [folder.path('.tool-versions'), row?.[1]]];
}

/** Nothing for a file that cannot be parsed: its own tool will say what is wrong. */
export const readToml = <T>(folder: Folder, name: string, schema: z.ZodType<T>): T | undefined =>
  attempt(() => schema.parse(parseToml(folder.text(name))));

const rowsOf = (text: string): string[][] =>
  text
    .split('\n')
    .map((line) => line.replace(/#.*/, '').trim())
    .filter(Boolean)
    .map((line) => line.split(/\s+/));
