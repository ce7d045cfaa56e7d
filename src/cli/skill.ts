import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { Refusal } from '../domain/refusal.js';
import { packageFile, userHome } from '../home/paths.js';
import { type Options, print } from './output.js';

/** Copies the `/nightshift` skill into the user's Claude Code folder. */
export async function skill(options: Options & { force?: boolean }): Promise<void> {
  const { env } = process;
  const path = join('skills', 'nightshift', 'SKILL.md');
  const file = join(env.CLAUDE_CONFIG_DIR || join(userHome(env), '.claude'), path);
  const ours = await readFile(packageFile(path), 'utf8');
  if (!options.force && existsSync(file) && (await readFile(file, 'utf8')) !== ours)
    throw new Refusal(`${file} exists, and differs from this version's.`, 'To replace it: nightshift skill --force');
  await writeFile(file, ours);
  print(
    options,
    { file },
    `Wrote ${file}.\nIn Claude Code, /nightshift starts a night, and /nightshift summary reads it out.`,
  );
}
