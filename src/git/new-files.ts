import { lstat, open, readdir } from 'node:fs/promises';
import { posix } from 'node:path';
import type { LeftOut } from '../domain/left-out.js';
import { ifExists } from '../home/files.js';
import { GITLINK } from './diff.js';
import { fieldsOf, listFiles, onDisk, parentsOf, toText, withPaths } from './disk.js';
import { fileKinds, isCommonName, isOutputFolder, saysGenerated, soundsSensitive } from './file-kinds.js';
import type { Entries } from './index-file.js';
import { type Folder, tryGitIn } from './settings.js';

/** What setup and `copy` put into a folder, as paths in bytes. */
export interface Foreign {
  roots: Set<string>;
  /** Those that are the user's own files. One may lie over a tracked file. */
  copies: Set<string>;
  /** The files that were below those roots before any work, where that is known. */
  files?: Set<string>;
}

/** All paths are in bytes. */
export interface Survey {
  /** The tracked files that are on disk. */
  present: Set<string>;
  /** The untracked files that belong in a commit. */
  added: string[];
  /** Ignored files that are no part of the work, and no output of a tool either; and folders, with a `/`, that are taken for output by a common name alone. */
  ignored: string[];
  unreadable: string[];
  leftOut: LeftOut[];
}

interface Rule {
  /** One of the repository's `.gitignore` files has it; otherwise only the user's own settings do. */
  shared: boolean;
  pattern: string;
  source: string;
}

/**
 * Lists a folder's files from the disk, and sorts out those that are not tracked. `plain` is the same folder with a git
 * folder that has nothing of the user's.
 */
export async function surveyFiles(folder: Folder, plain: Folder, tracked: Entries, foreign: Foreign): Promise<Survey> {
  const survey: Survey = { present: new Set(), added: [], ignored: [], unreadable: [], leftOut: [] };
  const trackedFolders = new Set([...tracked.keys()].flatMap(parentsOf));
  const isForeign = (path: string): boolean => [...parentsOf(path), path].some((each) => foreign.roots.has(each));
  const [repositories, outputs] = [new Set<string>(), new Set<string>()];
  const listed = new Map<string, string[]>();
  const enters = async (path: string, names: string[]): Promise<boolean> => {
    listed.set(path, names);
    if (trackedFolders.has(path)) return true;
    if (tracked.get(path)?.mode === GITLINK) return false;
    if (isOutputFolder(path, names, listed.get(posix.dirname(path)))) outputs.add(path);
    if (names.includes('.git') && (await hasHistory(folder.dir, path))) repositories.add(path);
    return !outputs.has(path) && !repositories.has(path) && !foreign.roots.has(path);
  };

  const untracked: [string, Rule | undefined][] = [];
  for (let folders = ['']; folders.length > 0; ) {
    const { files, skipped, unreadable } = await listFiles(folder.dir, folders, enters);
    const fresh = files.filter((path) => !tracked.has(path));
    const closed = skipped.filter((path) => tracked.get(path)?.mode !== GITLINK);
    const rules = await rulesFor(folder, plain, [...fresh, ...closed, ...unreadable]);
    for (const path of files) if (tracked.has(path)) survey.present.add(path);
    for (const path of fresh) untracked.push([path, rules.get(path)]);
    for (const path of unreadable)
      if (trackedFolders.has(path) || !(rules.has(path) || isForeign(path))) survey.unreadable.push(path);
    folders = [];
    for (const path of closed) {
      const rule = rules.get(path);
      if (rule && !isForeign(path) && outputs.has(path) && isCommonName(path)) survey.ignored.push(`${path}/`);
      const isTools = outputs.has(path) || repositories.has(path);
      if (isForeign(path) ? rule || isTools : rule?.shared || (rule && outputs.has(path))) continue;
      if (repositories.has(path)) survey.leftOut.push({ path, why: NESTED });
      else folders.push(path);
    }
  }

  const doubtful: [string, Rule | undefined][] = [];
  for (const [path, rule] of untracked) {
    if (!isForeign(path)) rule ? doubtful.push([path, rule]) : survey.added.push(path);
    else if (!rule && !foreign.roots.has(path) && foreign.files?.has(path) === false) doubtful.push([path, rule]);
  }
  for (const path of survey.unreadable) survey.leftOut.push({ path: path || '.', why: UNREADABLE });
  if (doubtful.length === 0) return survey;

  const files = doubtful.map(([path, rule]) => ({ path, rule: rule?.pattern ?? '*', shared: rule?.shared }));
  const kinds = fileKinds(files, [...tracked.keys(), ...survey.added], outputs);
  for (const [path, rule] of doubtful) {
    const kind = kinds.get(path);
    if (kind === 'output') continue;
    if (rule && !rule.shared && kind !== 'personal') {
      if (kind === 'source' && !soundsSensitive({ path, rule: rule.pattern })) survey.added.push(path);
      else survey.leftOut.push({ path, why: ignoredBy(rule) });
    } else if (kind !== 'source') survey.ignored.push(path);
    else if (!saysGenerated(await openingOf(folder.dir, path)))
      survey.leftOut.push({ path, why: rule ? ignoredBy(rule) : IN_SETUP_FOLDER });
  }
  return survey;
}

const NESTED =
  'is a git repository with commits of its own, and a task cannot add a submodule. If its files belong to the work, delete its `.git`. Otherwise delete the folder.';
const UNREADABLE = 'cannot be read. Make it readable.';
const IN_SETUP_FOLDER =
  "lies in a folder that the project's setup makes, which no commit takes. Move it, or delete it.";

const ignoredBy = ({ shared, pattern, source }: Rule): string =>
  `is ignored by \`${toText(pattern)}\` in ${shared ? toText(source) : "the user's own git settings"}. If it belongs to the work, add an exception to .gitignore. Otherwise delete it.`;

/** The rule that ignores each path, where one does. The repository's own come first. */
async function rulesFor(folder: Folder, plain: Folder, paths: string[]): Promise<Map<string, Rule>> {
  if (paths.length === 0) return new Map();
  const [all, shared] = await Promise.all([matchRules(folder, paths, false), matchRules(plain, paths, true)]);
  return new Map([...all, ...shared]);
}

async function matchRules(folder: Folder, paths: string[], shared: boolean): Promise<[string, Rule][]> {
  const config = shared ? ['core.excludesFile=/dev/null'] : [];
  // The prefix keeps a leading colon from being read as pathspec magic.
  const options = { ...withPaths(paths.map((path) => `./${path}`)), config };
  const args = ['check-ignore', '--no-index', '--verbose', '-z', '--stdin'];
  const { exitCode, stdout, stderr } = await tryGitIn(folder, args, options);
  if (exitCode !== 0 && exitCode !== 1) throw new Error(`git check-ignore failed: ${stderr}`);
  const fields = fieldsOf(stdout);
  const rules: [string, Rule][] = [];
  for (let at = 0; at < fields.length; at += 4) {
    const [source = '', , pattern = '', path = ''] = fields.slice(at, at + 4);
    if (!pattern.startsWith('!')) rules.push([path.slice(2), { shared, pattern, source }]);
  }
  return rules;
}

// Git is never run in there, since that repository's settings are the agent's and may name programs.
async function hasHistory(dir: string, folder: string): Promise<boolean> {
  const inside = (path: string): Buffer => onDisk(dir, `${folder}/.git${path}`);
  if (!(await ifExists(lstat(inside(''))))?.isDirectory()) return true;
  const [names, branches] = await Promise.all(['', '/refs/heads'].map((path) => ifExists(readdir(inside(path)))));
  return Boolean(branches?.length) || ['packed-refs', 'logs', 'COMMIT_EDITMSG'].some((name) => names?.includes(name));
}

async function openingOf(dir: string, path: string): Promise<string> {
  const stats = await ifExists(lstat(onDisk(dir, path)));
  if (!stats?.isFile() || !(stats.mode & 0o400)) return '';
  const file = await open(onDisk(dir, path));
  const { buffer, bytesRead } = await file.read(Buffer.alloc(1000)).finally(() => file.close());
  return buffer.toString('latin1', 0, bytesRead);
}
