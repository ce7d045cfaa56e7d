import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isOutOfReach } from './resolve.js';

/** A configuration file's text, or nothing where a job would find no regular file to read. */
export function readText(path: string): string {
  try {
    return statSync(path).isFile() ? legacyHookDecode(readFileSync(path), 'utf-8') : '';
  } catch (error) {
    if (isOutOfReach(error)) return '';
    throw error;
  }
}

export const words = (text: string): string[] => text.trim().split(/\s+/);
