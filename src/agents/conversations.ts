import { readdir, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { digest } from '../home/digest.js';
import { ifExists } from '../home/files.js';
import { type NightPlace, nightDir } from '../home/paths.js';
import type { BuiltIn } from './adapter.js';

type Kind = BuiltIn['kind'];

const ID = '([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\\.jsonl$';
/** An agent can write in its conversations' folder, so only what has a conversation's name is taken from there. */
const NAMES: Record<Kind, RegExp> = {
  claude: new RegExp(`^[\\w-]+/${ID}`),
  codex: new RegExp(`^\\d+/\\d+/\\d+/rollout-[\\w-]+-${ID}`),
  pi: new RegExp(`^[\\w-]+_${ID}`),
};

/** Where an agent's conversations in a folder are kept. An implementer cannot reach its reviewer's. */
export function conversationsDir(place: NightPlace, kind: string, cwd: string, isImplementer: boolean): string {
  return join(nightDir(place), 'conversations', `${kind}-${digest(isImplementer, cwd)}`);
}

export async function conversationsIn(dir: string, kind: Kind) {
  const entries = (await ifExists(readdir(dir, { recursive: true, withFileTypes: true }))) ?? [];
  const files = entries.flatMap((entry) => {
    const file = join(entry.parentPath, entry.name);
    const name = relative(dir, file);
    const id = entry.isFile() && name.match(NAMES[kind])?.[1];
    return id ? [{ kind, id, file, name }] : [];
  });
  return Promise.all(files.map(async (found) => ({ ...found, changed: (await stat(found.file)).mtimeMs })));
}
