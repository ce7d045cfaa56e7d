import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { scratchCommit, treeOf } from './commit.js';
import { git } from './run.js';

/** A path takes a blob or a text, or is removed when it has neither. */
export interface Replacement {
  path: string;
  mode?: string;
  blob?: string;
  text?: string;
}

export interface Snapshot {
  commit: string;
  tree: string;
}

/** A commit on no ref: `onto` with some paths replaced. */
export async function overlay(profile: Profile, onto: Snapshot, replacements: Replacement[]): Promise<Snapshot> {
  if (replacements.length === 0) return onto;
  await mkdir(nightDir(profile), { recursive: true });
  const env = { GIT_INDEX_FILE: join(nightDir(profile), `overlay-${randomUUID()}`) };
  const run = (args: string[], input?: string) =>
    git(profile, ['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false', ...args], { env, input });
  try {
    const entries: string[] = [];
    for (const { path, mode = '100644', blob, text } of replacements) {
      const id = text === undefined ? blob : await run(['hash-object', '-w', '--stdin'], text);
      entries.push(id ? `${mode} ${id}\t${path}\0` : `0 ${'0'.repeat(onto.tree.length)}\t${path}\0`);
    }
    await run(['read-tree', onto.tree]);
    await run(['update-index', '-z', '--index-info'], entries.join(''));
    const tree = await run(['write-tree']);
    return { tree, commit: await scratchCommit(profile, tree, [onto.commit]) };
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

export async function snapshotOf(profile: Profile, commit: string): Promise<Snapshot> {
  return { commit, tree: await treeOf(profile, commit) };
}
