import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Replaces texts in every text file below a folder. */
export function replaceInFiles(folder, replacements) {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    const before = entry.isFile() ? readFileSync(file, 'utf8') : '\0';
    if (before.includes('\0')) continue;
    const after = Object.entries(replacements).reduce((text, [from, to]) => text.replaceAll(from, to), before);
    if (after !== before) writeFileSync(file, after);
  }
}
