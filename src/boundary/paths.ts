import { relative, resolve } from 'node:path';
import type { Violation } from '../domain/evidence.js';
import { type Change, GITLINK, SYMLINK } from '../git/diff.js';
import { type Links, resolveLinks } from './links.js';
import { caseless, happened, show } from './places.js';
import type { Protection } from './protection.js';

/** Changes to protected paths and task files. Both ends of a move are judged. */
export function forbiddenChanges(changes: Change[], protection: Protection, taskFiles: Set<string>): Violation[] {
  return changes.flatMap((change) => {
    const { before, after } = change;
    return [...new Set([before?.path ?? [], after?.path ?? []].flat())].flatMap((path): Violation[] => {
      const fact = `${show(path)} ${happened(change, path)}`;
      if (taskFiles.has(caseless(path)))
        return [{ kind: 'task-file', path, text: `${fact}, but a branch never changes a task file.` }];
      const what = protection(path, before?.mode === GITLINK || after?.mode === GITLINK);
      return what
        ? [{ kind: 'protected', path, text: `${fact}, but it is ${what}, which only the user may change.` }]
        : [];
    });
  });
}

/** The folded paths of the task files, and of what they link to. */
export const taskFilePaths = (repo: string, taskFiles: string[], links: Links): Set<string> =>
  new Set(
    taskFiles
      .map((file) => relative(repo, resolve(repo, file)))
      .flatMap((path) => [path, resolveLinks(links, path) ?? path])
      .map(caseless),
  );

export function badSymlinks(changes: Change[], links: Links, protection: Protection): Violation[] {
  return changes.flatMap(({ path, after }): Violation[] => {
    if (after?.mode !== SYMLINK) return [];
    const target = resolveLinks(links, path);
    const what = target === undefined ? undefined : protection(target);
    if (target !== undefined && what === undefined) return [];
    const leads =
      target === undefined ? 'leaves the repository or loops' : `points at ${show(target)}, which is ${what}`;
    return [{ kind: 'symlink', path, text: `${show(path)} is a symlink that ${leads}.` }];
  });
}
