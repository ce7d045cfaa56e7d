import { parseSyml } from '@yarnpkg/parsers';
import JSON5 from 'json5';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { sourceOfSpec, splitAtVersion } from './npm-manifests.js';
import { type Package, type Reader, type Source, takeSections } from './package.js';

const text = z.string().optional();
const tableOf = <T extends z.ZodType>(entry: T) => z.record(z.string(), entry).nullish();

const npmEntry = z.object({
  name: text,
  version: text,
  resolved: z.string().optional().catch(undefined),
  link: z.boolean().optional(),
  hasInstallScript: z.boolean().optional(),
  license: z.string().optional().catch(undefined),
  dependencies: z.unknown().optional(),
});
const npmSchema = z.object({ packages: tableOf(npmEntry), dependencies: z.unknown().optional() });

export const packageLock: Reader = (json) => {
  const { packages, dependencies } = npmSchema.parse(JSON.parse(json));
  if (!packages) return { packages: nestedIn(dependencies) };
  return {
    packages: Object.entries(packages).flatMap(([place, entry]): Package[] => {
      // The others are the workspace's own.
      const [, ...folders] = place.split(/(?:^|\/)node_modules\//);
      const { version = '', resolved, link, hasInstallScript = false, license: licence } = entry;
      const folder = folders.at(-1);
      if (!folder) return [];
      if (link) return [{ name: folder, version, path: resolved ?? '' }];
      const name = entry.name ?? folder;
      return [{ name, version, scripts: hasInstallScript, licence, ...sourceOfArchive(name, version, resolved) }];
    }),
  };
};

/** The first version of npm's lockfile. */
const nestedIn = (dependencies: unknown): Package[] =>
  Object.entries(tableOf(npmEntry).parse(dependencies) ?? {}).flatMap(([alias, entry]) => {
    const { version: spec = '', resolved } = entry;
    const [name, version] = spec.startsWith('npm:') ? splitAtVersion(spec.slice('npm:'.length)) : [alias, spec];
    return [{ name, version, ...sourceOfArchive(name, version, resolved) }, ...nestedIn(entry.dependencies)];
  });

/** A registry's archive is named after its package. One that is not may hold anything. */
function sourceOfArchive(name: string, version: string, address: string | undefined): Source {
  const source = sourceOfSpec(address || version);
  const url = source.url && URL.parse(source.url);
  if (!url || !/^https?:$/.test(url.protocol)) return source;
  const [registry, file] = url.pathname.replace(/%2f/gi, '/').split(`/${name}/-/`);
  return file?.endsWith(`-${version}.tgz`) ? { registry: url.origin + registry } : source;
}

const pnpmSchema = z.object({
  lockfileVersion: z.coerce.number(),
  packages: tableOf(
    z.object({
      name: text,
      version: text,
      resolution: z.object({ tarball: text, repo: text, directory: text }).optional(),
    }),
  ),
});

const PNPM_USES = ['dependencies', 'devDependencies', 'optionalDependencies'];
const pnpmUse = z.union([z.object({ version: z.coerce.string() }).transform((use) => use.version), z.coerce.string()]);

export const pnpmLock: Reader = (yaml) => ({
  packages: parseAllDocuments(yaml, { uniqueKeys: false }).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    const lock: unknown = document.toJS();
    const { lockfileVersion, packages } = pnpmSchema.parse(lock);
    const fetched = Object.entries(packages ?? {}).map(([key, { resolution = {}, ...entry }]): Package => {
      const id = lockfileVersion < 6 ? key.replace(/\/([^/_]+)(_[^/]*)?$/, '@$1') : key.replace(/\(.*/, '');
      const [keyName, keyVersion] = splitAtVersion(id.replace(/^\//, ''));
      const { name = keyName, version = keyVersion } = entry;
      const { tarball, repo, directory } = resolution;
      return { name, version, ...(directory ? { path: directory } : sourceOfArchive(name, version, tarball ?? repo)) };
    });
    return [...fetched, ...pnpmLinks(lock)];
  }),
});

/** pnpm lists a link only where it is used, and from that package's folder. */
function pnpmLinks(lock: unknown): Package[] {
  const linksOf = (user: unknown, folder: string): Package[] =>
    takeSections(user, PNPM_USES)
      .sections.flatMap((section) => Object.entries(tableOf(pnpmUse).parse(section) ?? {}))
      .filter(([, version]) => version.startsWith('link:'))
      .map(([name, version]) => ({ name, version: '', path: `${folder}/${version.slice('link:'.length)}` }));
  const users = tableOf(z.unknown());
  const { importers, snapshots, packages } = z
    .object({ importers: users, snapshots: users, packages: users })
    .parse(lock);
  return [
    ...Object.entries(importers ?? { '.': lock }).flatMap(([folder, user]) => linksOf(user, folder)),
    ...Object.values({ ...packages, ...snapshots }).flatMap((user) => linksOf(user, '.')),
  ];
}

const yarnSchema = z.record(z.string(), z.object({ version: z.coerce.string(), resolved: text, resolution: text }));

export const yarnLock: Reader = (syml) => {
  const { __metadata, ...entries } = yarnSchema.parse(parseSyml(syml));
  return {
    packages: Object.entries(entries).flatMap(([key, { version, resolved, resolution }]): Package[] => {
      if (resolution) return fromResolution(resolution, version);
      const [alias, spec] = splitAtVersion(key);
      const name = spec.startsWith('npm:') ? splitAtVersion(spec.slice('npm:'.length))[0] : alias;
      return [{ name, version, ...sourceOfArchive(name, version, resolved ?? spec) }];
    }),
  };
};

/** Yarn 2 and later: `name@protocol:what::bindings`. */
function fromResolution(resolution: string, version: string): Package[] {
  const [locator = '', bindings] = resolution.split('::');
  const [name, spec] = splitAtVersion(locator);
  // Yarn patches a few well-known packages by itself, and lists each of them unpatched too.
  if (/^patch:[^#]+@npm%3A[^#]+#(optional!|~)?builtin<[\w/]+>$/.test(spec)) return [];
  if (!spec.startsWith('npm:')) return [{ name, version, ...sourceOfSpec(spec) }];
  const archive = new URLSearchParams(bindings).get('__archiveUrl') ?? undefined;
  const exact = spec.slice('npm:'.length);
  return [{ name, version: exact, ...sourceOfArchive(name, exact, archive) }];
}

const bunSchema = z.object({ packages: tableOf(z.tuple([z.string()], z.unknown())) });

export const bunLock: Reader = (jsonc) => ({
  packages: Object.values(bunSchema.parse(JSON5.parse(jsonc)).packages ?? {}).map(([id, archive]) => {
    const [name, version] = splitAtVersion(id);
    return { name, version, ...sourceOfArchive(name, version, z.string().safeParse(archive).data) };
  }),
});
