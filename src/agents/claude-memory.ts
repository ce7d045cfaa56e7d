import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import MarkdownIt from 'markdown-it';
import picomatch from 'picomatch';
import { trackedFiles } from '../git/checkout.js';
import { ifExists } from '../home/files.js';
import { withHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { foldersAbove, isWithin } from '../jobs/launch.js';
import { isOutOfReach } from '../jobs/policy/resolve.js';
import type { Checkout } from './checkout.js';
import { escapeGlob } from './claude-permissions.js';

const MAX_HOPS = 4;
const MAX_BYTES = 4 * 1024 * 1024;
const NESTED = /^(?!\.claude\/)(.+?)\/(\.claude(\/|$)|CLAUDE(\.local)?\.md$)/;
const FRONT_MATTER = /^---\r?\n[\s\S]*?\r?\n---\r?\n/;

export interface MemorySources {
  /** The user's configuration folder. */
  dir: string;
  checkout: Checkout;
  /** Whether the user has let this project import files from outside it. */
  externalApproved: boolean;
  excludes: string[];
}

export interface Memory {
  /** For the job's configuration folder. */
  files: Record<string, string>;
  unapproved: string[];
  /** What the user cannot read, which Claude skips by hand too. */
  unreadable: string[];
}

/** A file that Claude loads by itself. `scope` is the front matter that limits it, and its imports, to some paths. */
interface Root {
  path: string;
  isUsers?: boolean;
  scope?: string;
}

type Tolerate = <T>(reading: Promise<T>, path: string) => Promise<T | undefined>;

/** Copies of the instructions that Claude loads by hand and would not find in a worktree, as rules of the user's. */
export async function claudeMemory(profile: Profile, sources: MemorySources): Promise<Memory> {
  const { checkout, externalApproved, excludes } = sources;
  const isExcluded = picomatch(excludes.filter(Boolean), { dot: true });
  const copies: string[] = [];
  const unapproved = new Set<string>();
  const seen = new Set<string>();
  const unreadable = new Set<string>();
  const tolerate: Tolerate = (reading, path) =>
    ifExists(reading).catch((error: unknown) => {
      if (!isOutOfReach(error)) throw error;
      return void unreadable.add(path);
    });

  async function load(path: string, root: Root, hops: number): Promise<void> {
    const real = await tolerate(textFileAt(path), path);
    if (!real || isExcluded(path) || isExcluded(real)) return;
    // Agents write there.
    if (isWithin(real, profile.worktrees)) return;
    const isExternal = !isWithin(real, profile.repo) && (hops > 0 || checkout.isTracked(path));
    if (isExternal && !root.isUsers && !externalApproved) return void unapproved.add(path);
    const text = await tolerate(readFile(real).then(legacyHookDecode), path);
    if (text === undefined) return;
    const scope = root.scope ?? (hops === 0 ? scopeOf(text) : '');
    if (seen.has(real) || seen.has(scope + real) || text.includes('\0')) return;
    seen.add(scope + real);
    const isInWorktree = checkout.isTracked(root.path) && checkout.isTracked(real);
    if (!isInWorktree) copies.push(`${scope}From ${path}:\n\n${text.replace(FRONT_MATTER, '')}`);
    if (hops === MAX_HOPS) return;
    for (const name of importsIn(text)) {
      await load(resolve(dirname(real), withHome(profile, name)), { ...root, scope }, hops + 1);
    }
  }

  for (const root of await rootsOf(profile, sources, tolerate)) await load(root.path, root, 0);
  const files = copies.map((text, index) => [`rules/${String(index).padStart(4, '0')}.md`, text]);
  return { files: Object.fromEntries(files), unapproved: [...unapproved], unreadable: [...unreadable] };
}

async function rootsOf(profile: Profile, { dir, checkout }: MemorySources, tolerate: Tolerate): Promise<Root[]> {
  const { repo } = profile;
  const users = [join(dir, 'CLAUDE.md'), ...(await rulesIn(join(dir, 'rules'), tolerate))];
  const roots: Root[] = users.map((path) => ({ path, isUsers: true }));
  async function add(folder: string, scope?: string): Promise<void> {
    const rules = await rulesIn(join(folder, '.claude', 'rules'), tolerate);
    const paths = [join(folder, 'CLAUDE.md'), join(folder, '.claude', 'CLAUDE.md'), ...rules];
    roots.push(...[...paths, join(folder, 'CLAUDE.local.md')].map((path) => ({ path, scope })));
  }
  for (const folder of [...foldersAbove(repo), repo]) await add(folder);
  // Claude loads a folder's instructions once it reads a file there.
  const tracked = await trackedFiles(profile, repo, ['*/CLAUDE.md', '*/.claude/*']);
  const paths = [...tracked, ...checkout.untracked.map((path) => relative(repo, path))];
  for (const folder of new Set(paths.flatMap((path) => NESTED.exec(path)?.[1] ?? []))) {
    await add(join(repo, folder), `---\npaths: ${JSON.stringify([`${escapeGlob(folder)}/**`])}\n---\n`);
  }
  return roots;
}

/** The Markdown files below a folder, through links. */
async function rulesIn(folder: string, tolerate: Tolerate, seen = new Set<string>()): Promise<string[]> {
  const real = await tolerate(realpath(folder), folder);
  if (!real || seen.has(real)) return [];
  seen.add(real);
  const found: string[] = [];
  for (const name of (await tolerate(readdir(real), folder)) ?? []) {
    const path = join(folder, name);
    found.push(...(name.endsWith('.md') ? [path] : await rulesIn(path, tolerate, seen)));
  }
  return found;
}

/** Where a file really is, if it is one that Claude would load. */
async function textFileAt(path: string): Promise<string | undefined> {
  const stats = await stat(path);
  return stats.isFile() && stats.size <= MAX_BYTES ? realpath(path) : undefined;
}

const scopeOf = (text: string): string => FRONT_MATTER.exec(text)?.[0] ?? '';

const markdown = new MarkdownIt({ html: true });

/** The paths that a text imports with `@path`, outside code and comments. */
export function importsIn(text: string): string[] {
  const tokens = markdown.parse(text, {}).flatMap((token) => token.children ?? token);
  return tokens
    .filter(({ type, content }) => type === 'text' || (type === 'html_block' && /^\s*<!--/.test(content)))
    .map(({ content }) => content.replace(/<!--[\s\S]*?(-->|$)/g, ''))
    .flatMap((prose) => [...prose.matchAll(/(?:^|\s)@((?:\\ |[^\s\\#])+)/g)])
    .map(([, path = '']) => path.replaceAll('\\ ', ' '));
}
