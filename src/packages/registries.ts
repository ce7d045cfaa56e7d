import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { parseTar } from 'nanotar';
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import type { Ecosystem, PackageFacts } from '../domain/packages.js';
import { PUBLIC_REGISTRIES } from './configured.js';
import type { Package } from './package.js';
import { type Ask, whyUnanswered } from './requests.js';

/** What a registry tells of one version. It throws if that tells nothing. */
type Lookup = (ask: Ask, registry: string, wanted: Package) => Promise<PackageFacts>;

const json = async <T>(body: Promise<Buffer>, schema: z.ZodType<T>): Promise<T> =>
  schema.parse(JSON.parse(String(await body)));

const text = z.string().optional().catch(undefined);
const time = z.coerce
  .date()
  .transform((date) => date.toISOString())
  .refine((date) => /^[2-9]/.test(date))
  .optional()
  .catch(undefined);

const NOT_LISTED = { unknown: 'the registry does not list that version' };
const NO_ADVISORIES = 'the registry keeps no advisories';

const npmVersion = z.object({
  license: z.union([z.object({ type: z.string() }).transform(({ type }) => type), text]),
  scripts: z.record(z.string(), z.unknown()).catch({}),
  gypfile: z.boolean().catch(false),
});
const npmPackage = z.object({
  versions: z.record(z.string(), z.unknown()),
  time: z.record(z.string(), z.unknown()).catch({}),
});
const npmAdvisories = z.record(z.string(), z.array(z.object({ title: z.string(), severity: text })));

const npm: Lookup = async (ask, registry, { name, version }) => {
  const all = await json(ask(`${registry}/${encodeURIComponent(name).replace(/^%40/, '@')}`), npmPackage);
  if (!all.versions[version]) return NOT_LISTED;
  const { license, scripts, gypfile } = npmVersion.parse(all.versions[version]);
  const facts = {
    published: time.parse(all.time[version]),
    licence: license,
    scripts: gypfile || ['preinstall', 'install', 'postinstall'].some((script) => scripts[script]),
  };
  const audit = ask(`${registry}/-/npm/v1/security/advisories/bulk`, { body: { [name]: [version] } });
  return json(audit, npmAdvisories).then(
    (found) => {
      const own = Object.values(found).flat();
      return { ...facts, advisories: own.map(({ title, severity }) => (severity ? `${title} (${severity})` : title)) };
    },
    (error) => ({ ...facts, unknown: `asked for advisories, ${whyUnanswered(error)}` }),
  );
};

const pypiRelease = z.object({
  info: z.object({ license_expression: text, license: text, classifiers: z.array(z.string()).catch([]) }),
  urls: z.array(z.object({ filename: z.string(), upload_time_iso_8601: time })),
  vulnerabilities: z.array(z.object({ id: z.string(), withdrawn: text })).optional(),
});
const simpleIndex = z.object({ files: z.array(z.object({ filename: z.string(), 'upload-time': time })) });

/** Most mirrors have only the simple index, which tells less. */
const pypi: Lookup = (ask, registry, wanted) =>
  fromPypiApi(ask, registry, wanted).catch(async (error) => ({
    unknown: `asked for licence and advisories, ${whyUnanswered(error)}`,
    ...(await fromSimpleIndex(ask, registry, wanted)),
  }));

const fromPypiApi: Lookup = async (ask, registry, { name, version }) => {
  const path = [name, version].map(encodeURIComponent).join('/');
  const release = await json(ask(`${registry.replace(/\/simple$/, '')}/pypi/${path}/json`), pypiRelease);
  const { license_expression, license, classifiers } = release.info;
  const classified = classifiers.findLast((each) => each.startsWith('License :: '))?.replace(/.* :: /, '');
  return {
    ...ofPythonFiles(release.urls.map((file) => ({ name: file.filename, at: file.upload_time_iso_8601 }))),
    licence: license_expression || classified || license?.split('\n')[0],
    advisories: release.vulnerabilities?.filter(({ withdrawn }) => !withdrawn).map(({ id }) => id),
  };
};

const fromSimpleIndex: Lookup = async (ask, registry, { name, version }) => {
  const accept = 'application/vnd.pypi.simple.v1+json';
  const { files } = await json(ask(`${registry}/${encodeURIComponent(name)}/`, { accept }), simpleIndex);
  const own = files.filter(({ filename }) =>
    ['-', '.tar', '.zip'].some((end) => filename.includes(`-${version}${end}`)),
  );
  return own.length > 0
    ? ofPythonFiles(own.map((file) => ({ name: file.filename, at: file['upload-time'] })))
    : NOT_LISTED;
};

/** A file can be added to an old release, so the newest counts. With no wheel, installing runs its build. */
const ofPythonFiles = (files: { name: string; at?: string }[]): PackageFacts => ({
  published: files
    .flatMap(({ at }) => at ?? [])
    .sort()
    .at(-1),
  scripts: !files.some(({ name }) => name.endsWith('.whl')),
});

const crateLine = z.object({ vers: z.string(), pubtime: time });
const crateManifest = z.object({
  package: z.object({ license: text, build: z.union([z.string(), z.boolean()]).optional() }),
  lib: z.object({ 'proc-macro': z.boolean().optional() }).optional(),
});
const MAX_CRATE_BYTES = 200 * 1024 * 1024;

/** Only the crate itself tells its licence, and whether it has a build script or is a macro. */
const cargo: Lookup = async (ask, registry, { name, version }) => {
  const id = encodeURIComponent(name.toLowerCase());
  const folder =
    id.length < 3 ? `${id.length}` : id.length === 3 ? `3/${id[0]}` : `${id.slice(0, 2)}/${id.slice(2, 4)}`;
  const lines = String(await ask(`${registry}/${folder}/${id}`))
    .trim()
    .split('\n');
  const release = lines.map((line) => crateLine.parse(JSON.parse(line))).find(({ vers }) => vers === version);
  if (!release) return NOT_LISTED;
  const published = release.pubtime;
  if (registry !== PUBLIC_REGISTRIES.cargo) return { published, unknown: "the registry's index tells no more" };
  return ask(`https://static.crates.io/crates/${[name, version].map(encodeURIComponent).join('/')}/download`)
    .then(async (crate) => ({ published, ...(await readCrate(crate)), unknown: NO_ADVISORIES }))
    .catch((error) => ({ published, unknown: `asked for the crate, ${whyUnanswered(error)}` }));
};

export async function readCrate(crate: Buffer): Promise<PackageFacts> {
  const files = parseTar(new Uint8Array(await promisify(gunzip)(crate, { maxOutputLength: MAX_CRATE_BYTES })));
  const atTop = (wanted: string) => files.find(({ name }) => name.slice(name.indexOf('/') + 1) === wanted);
  const { package: own, lib } = crateManifest.parse(parseToml(atTop('Cargo.toml')?.text ?? ''));
  return { licence: own.license, scripts: Boolean(own.build ?? atTop('build.rs')) || lib?.['proc-macro'] === true };
}

const go: Lookup = async (ask, registry, { name, version }) => {
  const escaped = (part: string): string => encodeURIComponent(part.replace(/[A-Z]/g, '!$&').toLowerCase());
  const path = `${name.split('/').map(escaped).join('/')}/@v/${escaped(version)}`;
  const { Time } = await json(ask(`${registry}/${path}.info`), z.object({ Time: time }));
  return { published: Time, scripts: false, unknown: "Go's module proxy tells no licence or advisories" };
};

export const LOOKUPS: Partial<Record<Ecosystem, Lookup>> = { npm, pypi, cargo, go };
