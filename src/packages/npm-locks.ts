import { posix } from 'node:path';
import { parseSyml } from '@yarnpkg/parsers';
import JSON5 from 'json5';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { sourceOfSpec, splitAtVersion } from './npm-manifests.js';
import { isTable, type Package, type Reader, type Source, takeSections } from './package.js';

const text = z.string().optional();
const tableOf = <T extends z.ZodType>(entry: T) => z.record(z.string(), entry).nullish();

const bin = z.union([z.string(), z.record(z.string(), z.string())]).optional();

/** As npm links them, on a file system that may ignore case. */
function commandsOf(name: string, files: z.infer<typeof bin> = {}): Record<string, string> {
  const named = Object.entries(typeof files === 'string' ? { [name]: files } : files);
  return Object.fromEntries(
    named.map(([command, file]) => [
      posix.basename(command.replace(/[\\:]/g, '/')).toLowerCase(),
      posix.normalize(file),
    ]),
  );
}

const npmEntry = z.object({
  bin,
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
      if (link) {
        const path = resolved ?? '';
        return [{ name: folder, version, path, commands: commandsOf(folder, packages[path]?.bin) }];
      }
      const name = entry.name ?? folder;
      // No script finds the commands of a package that lies inside another.
      const commands = folders.length === 1 ? commandsOf(name, entry.bin) : undefined;
      const source = sourceOfArchive(name, version, resolved);
      return [{ name, version, alias: folder, commands, scripts: hasInstallScript, licence, ...source }];
    }),
  };
};

/** The first version of npm's lockfile. */
const nestedIn = (dependencies: unknown): Package[] =>
  Object.entries(tableOf(npmEntry).parse(dependencies) ?? {}).flatMap(([alias, entry]) => {
    const { version: spec = '', resolved } = entry;
    const [name, version] = spec.startsWith('npm:') ? splitAtVersion(spec.slice('npm:'.length)) : [alias, spec];
    return [{ name, version, alias, ...sourceOfArchive(name, version, resolved) }, ...nestedIn(entry.dependencies)];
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
      resolution: z.object({ tarball: text, repo: text, url: text, directory: text }).optional(),
    }),
  ),
});

const PNPM_USES = ['dependencies', 'devDependencies', 'optionalDependencies'];
// `name@1.0.0`, or in older files `/name/1.0.0`. A plain use is `1.0.0`, and then its peers.
const PNPM_OTHER_PACKAGE = /^(?!\d+\.\d+\.)\/?((?:@[^/]+\/)?[^@/:(]+)[@/](\d[^(_]*)/;
const pnpmUse = z.union([z.object({ version: z.coerce.string() }).transform((use) => use.version), z.coerce.string()]);

export const pnpmLock: Reader = (yaml) => ({
  packages: parseAllDocuments(yaml, { uniqueKeys: false, merge: true }).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    const lock: unknown = document.toJS();
    const { lockfileVersion, packages } = pnpmSchema.parse(lock);
    const fetched = Object.entries(packages ?? {}).map(([key, { resolution = {}, ...entry }]): Package => {
      const id = lockfileVersion < 6 ? key.replace(/\/([^/_]+)(_[^/]*)?$/, '@$1') : key.replace(/\(.*/, '');
      const [keyName, keyVersion] = splitAtVersion(id.replace(/^\//, ''));
      const { name = keyName, version = keyVersion } = entry;
      const { tarball, repo, url, directory } = resolution;
      const source = directory ? { path: directory } : sourceOfArchive(name, version, tarball ?? repo ?? url);
      return { name, version, alias: keyName, ...source };
    });
    return [...fetched, ...pnpmLinksAndAliases(lock)];
  }),
});

/** pnpm lists these only where they are used, and a link from that package's folder. */
function pnpmLinksAndAliases(lock: unknown): Package[] {
  const usesOf = (user: unknown, folder: string): Package[] =>
    takeSections(user, PNPM_USES)
      .sections.flatMap((section) => Object.entries(tableOf(pnpmUse).parse(section) ?? {}))
      .flatMap(([alias, use]): Package[] => {
        if (use.startsWith('link:'))
          return [{ name: alias, version: '', path: `${folder}/${use.slice('link:'.length)}` }];
        const [, name, version = ''] = PNPM_OTHER_PACKAGE.exec(use) ?? [];
        return name ? [{ name, version, alias }] : [];
      });
  const users = tableOf(z.unknown());
  const { importers, snapshots, packages } = z
    .object({ importers: users, snapshots: users, packages: users })
    .parse(lock);
  return [
    ...Object.entries(importers ?? { '.': lock }).flatMap(([folder, user]) => usesOf(user, folder)),
    ...Object.values({ ...packages, ...snapshots }).flatMap((user) => usesOf(user, '.')),
  ];
}

const yarnSchema = z.record(
  z.string(),
  z.object({ version: z.coerce.string(), resolved: text, resolution: text, bin }),
);

export const yarnLock: Reader = (syml) => {
  const { __metadata, ...entries } = yarnSchema.parse(parseSyml(syml));
  return {
    packages: Object.entries(entries).flatMap(([key, entry]): Package[] => {
      const { version, resolved, resolution } = entry;
      if (resolution) {
        const aliases = new Set(key.split(/ *, */).map((wanted) => splitAtVersion(wanted)[0]));
        const found = fromResolution(resolution, version);
        return [...aliases].map((alias) => ({ ...found, alias, commands: commandsOf(found.name, entry.bin) }));
      }
      const [alias, spec] = splitAtVersion(key);
      const name = spec.startsWith('npm:') ? splitAtVersion(spec.slice('npm:'.length))[0] : alias;
      return [{ name, version, alias, ...sourceOfArchive(name, version, resolved ?? spec) }];
    }),
  };
};

/** Yarn 2 and later: `name@protocol:what::bindings`. */
function fromResolution(resolution: string, version: string): Package {
  const [locator = '', bindings] = resolution.split('::');
  const [name, spec] = splitAtVersion(locator);
  // Yarn patches a few well-known packages by itself.
  const [, patched] = /^patch:([^#]+@npm%3A[^#]+)#(?:optional!|~)?builtin<[\w/]+>$/.exec(spec) ?? [];
  if (patched) return fromResolution(decodeURIComponent(patched), version);
  if (!spec.startsWith('npm:')) return { name, version, ...sourceOfSpec(spec) };
  const archive = new URLSearchParams(bindings).get('__archiveUrl') ?? undefined;
  const exact = spec.slice('npm:'.length);
  return { name, version: exact, ...sourceOfArchive(name, exact, archive) };
}

const bunSchema = z.object({ packages: tableOf(z.tuple([z.string()], z.unknown())) });

export const bunLock: Reader = (jsonc) => ({
  packages: Object.entries(bunSchema.parse(JSON5.parse(jsonc)).packages ?? {}).map(([place, [id, ...details]]) => {
    const [name, version] = splitAtVersion(id);
    const [alias] = /(@[^/]+\/)?[^/]+$/.exec(place) ?? [];
    const commands = alias === place ? commandsOf(name, bin.parse(details.find(isTable)?.bin)) : undefined;
    return { name, version, alias, commands, ...sourceOfArchive(name, version, z.string().safeParse(details[0]).data) };
  }),
});
