import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { isClosed, isWithin, modeAt, type Rule } from '../launch.js';

const MAX_LINKS = 40;

export const all = (mode: Exclude<Rule, { target: string }>['mode'], paths: string[]): Rule[] =>
  paths.map((path) => ({ path, mode }));

/**
 * Rules as the runner needs them: on real paths, shallowest first, and each making a difference. Of two on one path
 * the later wins. What does not exist is left out, unless it is to be locked or lies in `toCome`.
 */
export function resolveRules(wanted: Rule[], toCome: string): Rule[] {
  // The paths share most of their folders.
  const seen = new Map<string, ReturnType<typeof lookAt>>();
  const look = (path: string) => (seen.has(path) ? seen : seen.set(path, lookAt(path))).get(path);
  const writable = wanted.filter(({ mode }) => mode === 'write').map(({ path }) => trace(path, look).real);
  const byPath = new Map<string, Rule>();
  const opened = new Set<string>();
  for (const rule of wanted) {
    if (rule.mode === 'link') {
      const path = join(trace(dirname(rule.path), look).real, basename(rule.path));
      byPath.set(path, { ...rule, path });
      for (const link of trace(rule.target, look).links) byPath.set(link.path, link);
      continue;
    }
    const { real, links, exists } = trace(rule.path, look);
    if (!exists && rule.mode !== 'lock' && !isWithin(real, toCome)) continue;
    const opens = rule.mode === 'read' || rule.mode === 'write';
    // A link in a writable folder may be an earlier job's work, and must not open what it points to.
    if (opens && links.some(({ path }) => writable.some((folder) => isWithin(path, folder)))) continue;
    if (opens || rule.mode === 'empty') for (const link of links) byPath.set(link.path, link);
    // Locking only takes away writing: it shows nothing that is hidden.
    if (rule.mode === 'lock' && byPath.get(real)?.mode === 'hide') continue;
    if (opens) opened.add(real);
    if (real !== '/') byPath.set(real, { ...rule, path: real });
  }

  const rules: Rule[] = [];
  for (const rule of [...byPath.values()].sort((a, b) => a.path.length - b.path.length)) {
    const around = modeAt(rules, rule.path);
    const hidden = isClosed(around);
    if (rule.mode === 'read' || rule.mode === 'link') {
      if (hidden) rules.push(rule);
    } else if (rule.mode === 'hide') {
      if (!hidden || around === 'scratch') rules.push(rule);
    } else if (rule.mode === 'lock') {
      if (around === 'write') rules.push(...pins(rules, rule.path), rule);
      else if (opened.has(rule.path) && hidden) rules.push({ path: rule.path, mode: 'read' });
    } else if (rule.mode !== around || rule.mode === 'empty') rules.push(rule);
  }
  return rules;
}

/** A mount cannot be renamed, so mounting the folders above a locked path keeps a job from moving it aside. */
function pins(rules: Rule[], path: string): Rule[] {
  const parent = dirname(path);
  if (parent === '/' || rules.some((rule) => rule.path === parent)) return [];
  return [...pins(rules, parent), { path: parent, mode: 'write' }];
}

/** Where a path really is, and the links on the way there. */
export function trace(path: string, look = lookAt): { real: string; links: Rule[]; exists: boolean } {
  const links: Rule[] = [];
  const rest = path.split('/');
  let real = '/';
  for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
    const next = join(real, name);
    const stats = look(next);
    if (!stats || links.length > MAX_LINKS) return { real: join(next, ...rest), links, exists: false };
    if (stats.isSymbolicLink()) {
      const target = readlinkSync(next);
      links.push({ path: next, mode: 'link', target });
      rest.unshift(...target.split('/'));
      if (isAbsolute(target)) real = '/';
    } else real = next;
  }
  return { real, links, exists: true };
}

/** A path's own status, or nothing for one that is missing, malformed or out of our reach. */
export const lookAt = (path: string): Stats | undefined => inReach(() => lstatSync(path, { throwIfNoEntry: false }));

export const realPath = (path: string): string | undefined => inReach(() => realpathSync.native(path));

/** The paths in a folder, or none for what is no folder or has just been removed. */
export const entriesOf = (folder: string): string[] =>
  (inReach(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));

export const linksIn = (folder: string): string[] =>
  (inReach(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => join(folder, name));

export function inReach<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (isOutOfReach(error)) return undefined;
    throw error;
  }
}

const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];

/** Whether a job, which runs as the same user, would fail at that path too. After any other error it might not. */
export const isOutOfReach = (error: unknown): boolean =>
  OUT_OF_REACH.includes((error as NodeJS.ErrnoException).code ?? '');
