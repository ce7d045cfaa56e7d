import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** A configuration file's text, or nothing where there is no readable, regular file. */
export function readText(path: string): string {
  try {
    return statSync(path).isFile() ? legacyHookDecode(readFileSync(path), 'utf-8') : '';
  } catch {
    return '';
  }
}

export const words = (text: string): string[] => text.trim().split(/\s+/);
