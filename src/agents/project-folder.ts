import { join } from 'node:path';
import picomatch from 'picomatch';
import type { Turn } from './adapter.js';

/**
 * The worktree's folder that a CLI loads settings from, unless the user lets a night change something in it. Settings
 * act in the CLI's own process, beside its keys, and Claude reloads them while it runs.
 */
export function folderToLock({ cwd, writes, briefing }: Turn, name: string): string | undefined {
  const allowed = 'allowed' in briefing ? briefing.allowed.filter((glob) => !glob.startsWith('!')) : [];
  const tops = allowed.flatMap((glob) => glob.replace(/^\.?\//, '').split('/')[0] || []);
  return writes && !picomatch.isMatch(name, tops, { dot: true }) ? join(cwd, name) : undefined;
}
