import picomatch from 'picomatch';
import { parse, YAMLError } from 'yaml';
import { z } from 'zod';
import type { Base } from './base.js';

// Composer also takes a list of commands for a script.
const lines = (value: unknown): string => [value].flat().join('\n');
const strings = z.record(z.string(), z.unknown().transform(lines)).catch({});
const globs = z.array(z.string());

const manifestSchema = z.object({
  scripts: strings,
  main: z.string().catch(''),
  bin: z.union([z.string().transform((bin) => ({ bin })), strings]),
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
  packages: globs.catch([]),
});
type Manifest = z.infer<typeof manifestSchema>;

/** The parts of a package.json, composer.json or pnpm-workspace.yaml that we follow. A broken one runs nothing. */
export async function readManifest(base: Base, path: string): Promise<Manifest> {
  const text = await base.text(path);
  const manifest = manifestSchema.parse({ bin: {}, ...fieldsIn(path, text) });
  if (!path.endsWith('composer.json')) return manifest;
  // In Composer, `@php` is the interpreter and `@lint` another script.
  const plain = (script: string): string => script.replace(/^@(?=php |composer )/gm, '').replace(/^@/gm, 'composer ');
  return {
    ...manifest,
    scripts: Object.fromEntries(Object.entries(manifest.scripts).map(([name, script]) => [name, plain(script)])),
  };
}

function fieldsIn(path: string, text: string): object | null {
  try {
    return path.endsWith('.json') ? JSON.parse(text) : parse(text);
  } catch (error) {
    if (error instanceof YAMLError || (error as Error).name === 'SyntaxError') return null;
    throw error;
  }
}

const ROOT_MANIFESTS = ['package.json', 'pnpm-workspace.yaml', 'Cargo.toml', 'pyproject.toml', 'go.work', 'go.mod'];
const LOCAL_PATH = /(?:"(?:file|link):|\bpath\s*=\s*"|(?:^|=>|use)[ \t]{0,20}(?=\.\/))([^\s"]+)/gm;

/** Tells the folders that the root's manifests install, as a workspace's member or a local dependency. */
export async function installedFolders(base: Base): Promise<(folder: string) => boolean> {
  await base.load(ROOT_MANIFESTS);
  const text = (await Promise.all(ROOT_MANIFESTS.map(base.text))).join('\n');
  const members = [...text.matchAll(/^members\s*=\s*\[([^\]]*)/gm)].flatMap(
    ([, list = '']) => list.match(/[^\s"',]+/g) ?? [],
  );
  return matchGlobs([
    ...(await readManifest(base, 'package.json')).workspaces,
    ...(await readManifest(base, 'pnpm-workspace.yaml')).packages,
    ...members,
    ...[...text.matchAll(LOCAL_PATH)].map(([, path = '']) => path),
  ]);
}

/** As `matchGlobs`, where a folder also stands for all that it holds. */
export const matchFolders = (globs: string[]): ((path: string) => boolean) =>
  matchGlobs(globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]));

/** A glob that starts with `!` takes away from the others, and never matches by itself. */
function matchGlobs(all: string[]): (path: string) => boolean {
  const clean = (list: string[]): string[] => list.map((glob) => glob.replace(/^!?(\.?\/)?|\/$/g, '')).filter(Boolean);
  const ignore = clean(all.filter((glob) => glob.startsWith('!')));
  const matches = picomatch(clean(all.filter((glob) => !glob.startsWith('!'))), { dot: true, ignore });
  return (path) => matches(path);
}
