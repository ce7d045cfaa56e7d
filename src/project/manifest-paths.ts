import { basename } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';

type Reader = (text: string) => string[];

const NODE_KEYS = ['dependencies', 'devDependencies', 'optionalDependencies', 'overrides', 'resolutions'];
const CARGO_KEYS = ['dependencies', 'dev-dependencies', 'build-dependencies', 'target', 'patch', 'replace'];
const POETRY_KEYS = ['dependencies', 'dev-dependencies', 'group'];

const READERS: Record<string, Reader> = {
  'package.json'(text) {
    const manifest = JSON.parse(text);
    return stringsIn([...NODE_KEYS.map((key) => manifest?.[key]), manifest?.pnpm?.overrides]).flatMap(nodePath);
  },
  'pnpm-workspace.yaml'(text) {
    const workspace = parseYaml(text);
    return stringsIn([workspace?.packages, workspace?.overrides]).flatMap(nodePath);
  },
  'Cargo.toml'(text) {
    const manifest = parseToml(text);
    const tables = [manifest, at(manifest, 'workspace')].flatMap((table) => CARGO_KEYS.map((key) => at(table, key)));
    return stringsIn(tables, 'path');
  },
  'pyproject.toml'(text) {
    const manifest = parseToml(text);
    const poetry = POETRY_KEYS.map((key) => at(manifest, 'tool', 'poetry', key));
    const lists = [
      at(manifest, 'project', 'dependencies'),
      at(manifest, 'project', 'optional-dependencies'),
      at(manifest, 'dependency-groups'),
    ];
    return [
      ...stringsIn([at(manifest, 'tool', 'uv', 'sources'), poetry], 'path'),
      ...stringsIn(lists).flatMap(requirementPath),
    ];
  },
  Pipfile: (text) => stringsIn(parseToml(text), 'path'),
  'go.mod': goPaths,
  'go.work': goPaths,
};

const REQUIREMENTS = /(^|\/)([^/]*requirements[^/]*|requirements\/[^/]*)\.(txt|in)$/;

export const namesPaths = (file: string): boolean => Object.hasOwn(READERS, basename(file)) || REQUIREMENTS.test(file);

/** The paths from which a manifest takes dependencies, as it writes them. Throws if it cannot be parsed. */
export const pathsInManifest = (file: string, text: string): string[] =>
  READERS[basename(file)]?.(text) ?? text.split('\n').flatMap(requirementPath);

/** Those of a Python manifest's paths that are installed as links to their source. */
export function editablePaths(file: string, text: string): string[] {
  if (REQUIREMENTS.test(file))
    return text
      .split('\n')
      .filter((line) => /^\s*(-e|--editable)/.test(line))
      .flatMap(requirementPath);
  const editable = (value: unknown): string[] => {
    if (!isTable(value)) return [];
    const isEditable = typeof value.path === 'string' && (value.editable === true || value.develop === true);
    return isEditable ? [String(value.path)] : Object.values(value).flatMap(editable);
  };
  return editable(parseToml(text));
}

export const isPythonManifest = (file: string): boolean =>
  REQUIREMENTS.test(file) || ['pyproject.toml', 'Pipfile'].includes(basename(file));

function nodePath(version: string): string[] {
  const match = /^(?:file|link|portal):(?:\/\/)?(.+)|^((?:\.\.?|~)?\/.*)/.exec(version);
  return match ? [match[1] ?? match[2] ?? ''] : [];
}

/** `-e ../x`, `../x[extra]` and `x @ file:///x`, before any marker or comment. */
function requirementPath(line: string): string[] {
  const requirement = line.replace(/(^|\s)#.*|;.*/, '').trim();
  const place = requirement
    .replace(/^(-e|--editable)[\s=]*|^[\w.-]+(\[.*?\])?\s*@\s*/, '')
    .replace(/^file:(\/\/)?/, '');
  const path = place.replace(/^["']|["']$/g, '').replace(/\[.*\]$|#.*/, '');
  return /^(\.\.(\/|$)|\.?\/)/.test(path) ? [path] : [];
}

/** Only `use` and the right side of `replace` can hold a word that starts as a path does. */
function goPaths(text: string): string[] {
  const tokens = text.matchAll(/\/\/.*|"([^"\n]*)"|`([^`]*)`|((?:(?!\/\/)[^\s()"`])+)/g);
  return Array.from(tokens, ([, quoted, raw, bare]) => quoted ?? raw ?? bare ?? '').filter((word) =>
    /^(\.\.?(\/|$)|\/)/.test(word),
  );
}

const isTable = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

const at = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((table, key) => (isTable(table) ? table[key] : undefined), value);

/** The strings at any depth, or only those under `key`. */
function stringsIn(value: unknown, key?: string): string[] {
  if (!isTable(value)) return [];
  return Object.entries(value).flatMap(([name, each]) => {
    if (typeof each !== 'string') return stringsIn(each, key);
    return key === undefined || name === key ? [each] : [];
  });
}
