import { parse } from 'smol-toml';
import { z } from 'zod';
import { isTable, type Package, type Reader, type Source, takeSections } from './package.js';

const text = z.string().optional();

const PYPI = 'https://pypi.org/simple';

const SECTIONS = [
  ...['project.dependencies', 'project.optional-dependencies.*', 'dependency-groups.*'],
  ...['dev-dependencies', 'constraint-dependencies', 'override-dependencies', 'sources'].map((key) => `tool.uv.${key}`),
  ...['dependencies', 'dev-dependencies', 'group.*.dependencies'].map((key) => `tool.poetry.${key}`),
];

const wantedSchema = z.union([
  z.string().transform((version) => ({ version })),
  z.object({ version: text, path: text, file: text, git: text, url: text }),
]);

export const pyproject: Reader = (toml) => {
  const manifest = parse(toml);
  const { sections, rest } = takeSections(manifest, SECTIONS);
  // It chooses the interpreter, as `requires-python` does.
  const python = takeSections(manifest, ['tool.poetry.dependencies.python']).sections;
  const [name] = takeSections(manifest, ['project.name', 'tool.poetry.name']).sections;
  return {
    packages: sections.flatMap((section) => (isTable(section) ? inTable(section) : inList(section))),
    rest: [takeSections(rest, ['tool.poetry.extras']).rest, python],
    name: typeof name === 'string' ? normalName(name) : undefined,
  };
};

/** A table in such a list includes another group. */
const inList = (section: unknown): Package[] =>
  z
    .array(z.unknown())
    .parse(section)
    .filter((entry) => typeof entry === 'string')
    .map((entry) => requirement(entry) ?? { name: entry, version: '', path: entry });

const inTable = (section: Record<string, unknown>): Package[] =>
  Object.entries(section)
    .filter(([name]) => name !== 'python')
    .flatMap(([name, choices]) =>
      [choices].flat().map((choice) => {
        const { version = '', ...from }: Record<string, string | undefined> = wantedSchema.parse(choice);
        const address = from.git ?? from.url;
        const source = address ? sourceAt(address) : { path: from.path ?? from.file };
        return { name: normalName(name), version, ...source };
      }),
    );

/** Whatever is no plain requirement belongs to the rest: options, paths and other files. */
export const requirements: Reader = (file) => {
  const lines = requirementLines(file);
  return {
    packages: lines.flatMap((line) => requirement(line) ?? []),
    rest: lines.filter((line) => !requirement(line)),
  };
};

/** The lines as pip sees them, with no comments or hashes. */
export const requirementLines = (file: string): string[] =>
  file
    // Python ends a line at more characters than most.
    .replace(/\r\n|(?!\t)[\p{Cc}\p{Zl}\p{Zp}]/gu, '\n')
    // A comment may name the file's encoding, and one after a requirement may swallow the next line.
    .replace(/^[ \t]*#(?!.*coding[:=]).*|[ \t]#(?!.*(coding[:=]|\\$)).*/gm, '')
    .replaceAll('\\\n', ' ')
    .split('\n')
    .map((line) => line.replace(/\s--hash[= ]\S+/g, '').trim())
    .filter(Boolean);

// pip takes such a requirement for a file, if there is one of that name.
const ARCHIVE = /\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma)[ )]*$/i;

const MAX_LINE = 2000;

// PEP 508: a name, its extras, then versions or an address, then a marker.
const REQUIREMENT =
  /^([a-z\d][\w.-]*) *(?:\[[\w ,.-]*\])? *(?:@ *(\S+) *|\(?([<>=!~][\w .,*+<>=!~-]*)\)? *)?(?:;[\w .,*"'()<>=!~-]*)?$/i;

function requirement(line: string): Package | undefined {
  if (line.length > MAX_LINE) return undefined;
  const [, name, address, range = ''] = REQUIREMENT.exec(line.trim()) ?? [];
  if (!name || /\s-/.test(line) || ARCHIVE.test(name) || ARCHIVE.test(range)) return undefined;
  const version = range.trim().replace(/^===? *(?=[^,*]+$)/, '');
  return { name: normalName(name), version, ...(address && sourceAt(address)) };
}

const sourceAt = (address: string): Source =>
  /^(\w+\+)?(https?|git|ssh):\/\/|^git@/.test(address) ? { url: address } : { path: address };

const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

const uvFile = z.object({ url: text, path: text });
const uvSchema = z.object({
  package: z
    .array(
      z.object({
        name: z.string(),
        version: z.string().default(''),
        source: z.record(z.string(), z.string()),
        sdist: uvFile.optional(),
        wheels: z.array(uvFile).default([]),
      }),
    )
    .default([]),
});

export const uvLock: Reader = (toml) => ({
  packages: uvSchema.parse(parse(toml)).package.map(({ name, version, source, sdist, wheels }) => {
    const [address = ''] = Object.values(source);
    const from = sourceAt(address);
    if (!source.registry || from.path) return { name, version, ...from };
    // uv fetches the files that are listed, whatever the registry.
    const files = [...wheels, sdist ?? []].flat().map(({ url, path }) => url ?? path ?? '');
    const stray = files.find((file) => !isOfRegistry(file, address, `${name}-${normalName(version)}`));
    const origin = stray === undefined ? { registry: address } : sourceAt(stray);
    return { name, version, scripts: wheels.length === 0, ...origin };
  }),
});

function isOfRegistry(file: string, registry: string, release: string): boolean {
  const url = URL.parse(file);
  if (!url || ![URL.parse(registry)?.host, 'files.pythonhosted.org'].includes(url.host)) return false;
  return normalName(decodeURIComponent(url.pathname.split('/').at(-1) ?? '')).startsWith(release);
}

const poetrySchema = z.object({
  package: z
    .array(
      z.object({
        name: z.string(),
        version: z.string(),
        files: z.array(z.object({ file: z.string() })).optional(),
        source: z.object({ type: z.string(), url: z.string() }).default({ type: 'legacy', url: PYPI }),
      }),
    )
    .default([]),
});

export const poetryLock: Reader = (toml) => ({
  packages: poetrySchema.parse(parse(toml)).package.map(({ name, version, files, source }) => ({
    name: normalName(name),
    version,
    scripts: files?.length ? !files.some(({ file }) => file.endsWith('.whl')) : undefined,
    ...(source.type === 'legacy' ? { registry: source.url } : sourceAt(source.url)),
  })),
});
