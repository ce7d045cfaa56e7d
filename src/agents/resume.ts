import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Profile } from '../home/profile.js';
import { conversationsDir, conversationsIn } from './conversations.js';
import { configDir } from './user-config.js';

/** The command with which the user, in `worktree`, continues its implementer's newest conversation of these nights. */
export async function resumeCommand(
  profile: Profile,
  nightIds: string[],
  worktree: string,
): Promise<string[] | undefined> {
  const kinds = ['claude', 'codex', 'pi'] as const;
  const found = await Promise.all(
    nightIds.flatMap((nightId) =>
      kinds.map((kind) => conversationsIn(conversationsDir({ ...profile, nightId }, kind, worktree, true), kind)),
    ),
  );
  const [newest] = found.flat().sort((a, b) => b.changed - a.changed);
  if (!newest) return undefined;
  const { kind, id, file, name } = newest;
  if (kind === 'pi') return ['pi', '--session', file];
  // These two look in their own folder only. A copy that is there already may have been continued since.
  await cp(file, join(configDir(profile, kind), kind === 'claude' ? 'projects' : 'sessions', name), { force: false });
  // The conversation ran with Codex's own sandbox off, inside ours.
  return kind === 'claude' ? ['claude', '--resume', id] : ['codex', '--sandbox', 'workspace-write', 'resume', id];
}
