import { createHash } from 'node:crypto';
import { cp, readdir, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { type NightPlace, nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { BuiltIn } from './adapter.js';
import { configDir } from './user-config.js';

type Kind = BuiltIn['kind'];

const ID = '([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\\.jsonl$';
/** An agent can write in its conversations' folder, so only what has a conversation's name is taken from there. */
const NAMES: Record<Kind, RegExp> = {
  claude: new RegExp(`^[\\w-]+/${ID}`),
  codex: new RegExp(`^\\d+/\\d+/\\d+/rollout-[\\w-]+-${ID}`),
  pi: new RegExp(`^[\\w-]+_${ID}`),
};

/** Where an agent's conversations in a folder are kept. An implementer cannot reach its reviewer's. */
export function conversationsDir(place: NightPlace, kind: string, cwd: string, writes: boolean): string {
  const name = createHash('sha256').update(`${writes} ${cwd}`).digest('hex').slice(0, 16);
  return join(nightDir(place), 'conversations', `${kind}-${name}`);
}

/** The command with which the user, in `worktree`, continues its implementer's newest conversation of these nights. */
export async function resumeCommand(
  profile: Profile,
  nightIds: string[],
  worktree: string,
): Promise<string[] | undefined> {
  const kinds = Object.keys(NAMES) as Kind[];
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

async function conversationsIn(dir: string, kind: Kind) {
  const entries = await readdir(dir, { recursive: true, withFileTypes: true }).catch(() => []);
  const files = entries.flatMap((entry) => {
    const file = join(entry.parentPath, entry.name);
    const name = relative(dir, file);
    const id = entry.isFile() && name.match(NAMES[kind])?.[1];
    return id ? [{ kind, id, file, name }] : [];
  });
  return Promise.all(files.map(async (found) => ({ ...found, changed: (await stat(found.file)).mtimeMs })));
}
