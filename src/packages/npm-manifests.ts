import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { isTable, type Package, type Reader, type Source, takeSections } from './package.js';

const IN_PACKAGE_JSON = [
  ...['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'],
  ...['overrides', 'resolutions', 'pnpm.overrides'],
  ...['catalog', 'catalogs.*', 'workspaces.catalog', 'workspaces.catalogs.*'],
];
const ABOUT_DEPENDENCIES = ['peerDependenciesMeta', 'bundleDependencies', 'bundledDependencies'];

export const packageJson: Reader = (text) => {
  // A copy would lose a key named `__proto__`.
  const manifest = z.custom<Record<string, unknown>>(isTable).parse(JSON.parse(text));
  const { sections, rest } = takeSections(manifest, IN_PACKAGE_JSON);
  return {
    packages: sections.flatMap(packagesIn),
    rest: takeSections(rest, ABOUT_DEPENDENCIES).rest,
    name: z.string().safeParse(manifest.name).data,
  };
};

export const pnpmWorkspace: Reader = (text) => {
  const { sections, rest } = takeSections(parseYaml(text, { merge: true }), ['catalog', 'catalogs.*', 'overrides']);
  return { packages: sections.flatMap(packagesIn), rest };
};

/** npm's overrides are nested. */
function packagesIn(section: unknown): Package[] {
  return Object.entries(z.record(z.string(), z.unknown()).parse(section ?? {})).flatMap(([name, wanted]) => {
    if (isTable(wanted)) return packagesIn(wanted);
    const spec = String(wanted).trim();
    const [, aliased] = /^npm:(.*)/.exec(spec) ?? /^workspace:(.+@.*)/.exec(spec) ?? [];
    if (aliased === undefined) {
      const isReference = /^(workspace:(?!\.)[^/]*$|catalog:|\$)/.test(spec);
      return isReference ? [] : [{ name, version: spec, ...sourceOfSpec(spec) }];
    }
    // Yarn also takes `npm:` before a bare range.
    const [real, range] = /^(v?\d+(\.|$)|[\^~<>=*])/.test(aliased) ? [name, aliased] : splitAtVersion(aliased);
    return [{ name: real, version: range, alias: name, ...sourceOfSpec(range) }];
  });
}

/** `@scope/name@1.0.0` as its name and what follows. */
export function splitAtVersion(text: string): [string, string] {
  const at = text.indexOf('@', 1);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}

/** Whatever is neither a version nor an address is taken for a path, as are Yarn's `patch:` and `exec:`. */
export function sourceOfSpec(spec: string): Source {
  if (/^(git\+)?(https?|git|ssh):\/\//.test(spec)) return { url: spec };
  if (spec.startsWith('git@')) return { url: `ssh://${spec.replace(':', '/')}` };
  const [, forge = 'github', project] =
    /^(?:(github|gitlab|bitbucket):)?(\w[\w.-]*\/[\w.-]+(?:#.*)?)$/.exec(spec) ?? [];
  const isArchive = /\.(tgz|tar|tar\.gz)$/i.test(spec);
  if (project && !isArchive) return { url: `https://${forge}.${forge === 'bitbucket' ? 'org' : 'com'}/${project}` };
  if (spec.startsWith('jsr:')) return { registry: 'https://npm.jsr.io' };
  return isArchive || /^\.|[:/\\]/.test(spec) ? { path: spec.replace(/^(file|link|portal|workspace):/, '') } : {};
}
