import { parse } from 'smol-toml';
import { z } from 'zod';
import { type Package, type Reader, type Source, takeSections } from './package.js';

const text = z.string().optional();

const KINDS = ['dependencies', 'dev-dependencies', 'build-dependencies'];
const SECTIONS = [...KINDS, ...KINDS.map((kind) => `target.*.${kind}`), 'workspace.dependencies', 'patch.*'];

const wantedSchema = z.object({
  version: z.string().default(''),
  package: text,
  path: text,
  git: text,
  registry: text,
  workspace: z.boolean().optional(),
});
const sectionSchema = z.record(z.string(), z.union([z.string(), wantedSchema]));
const manifestSchema = z.object({
  package: z.object({ name: text }).optional(),
  features: z.record(z.string(), z.array(z.string())).default({}),
});

export const cargoToml: Reader = (toml) => {
  const document = parse(toml);
  const { package: own, features } = manifestSchema.parse(document);
  // `cargo add --optional` writes a feature that only stands for the dependency.
  const chosen = Object.entries(features).filter(([name, needs]) => needs.join() !== `dep:${name}`);
  const { sections, rest } = takeSections(document, SECTIONS);
  const packages = sections
    .flatMap((section) => Object.entries(sectionSchema.parse(section)))
    .flatMap(([name, wanted]): Package[] => {
      if (typeof wanted === 'string') return [{ name, version: wanted }];
      const { version, path, git, registry } = wanted;
      const source = path === undefined ? (git ? sourceAt(git) : { registry }) : { path };
      return wanted.workspace ? [] : [{ name: wanted.package ?? name, version, ...source }];
    });
  return { packages, rest: [takeSections(rest, ['features']).rest, chosen], name: own?.name };
};

const lockSchema = z.object({
  package: z.array(z.object({ name: z.string(), version: z.string(), source: text })).default([]),
});

const CRATES_IO = ['registry+https://github.com/rust-lang/crates.io-index', 'sparse+https://index.crates.io/'];

/** A package with no source is a folder that some manifest names. */
export const cargoLock: Reader = (toml) => ({
  packages: lockSchema.parse(parse(toml)).package.flatMap(({ name, version, source }): Package[] => {
    if (!source) return [];
    if (CRATES_IO.includes(source)) return [{ name, version }];
    const address = source.slice(source.indexOf('+') + 1);
    return [{ name, version, ...(source.startsWith('git+') ? sourceAt(address) : { registry: address }) }];
  }),
});

const sourceAt = (address: string): Source =>
  /^(https?|git|ssh):\/\//.test(address) ? { url: address } : { path: address };
