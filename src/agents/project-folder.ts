import { join } from 'node:path';
import picomatch from 'picomatch';
import type { Turn } from './adapter.js';

/**
 * The project's folder that a CLI loads settings from, unless the user lets the task change something in it. Settings
 * act in the CLI's own process, beside its keys, and Claude reloads them while it runs.
 */
export function folderToLock({ cwd, briefing }: Turn, name: string): string | undefined {
  if (briefing.step === 'ping') return undefined;
  const isImplementer = briefing.step === 'implement' || briefing.step === 'fix';
  const allowed = isImplementer ? briefing.allowed.filter((glob) => !glob.startsWith('!')) : [];
  const tops = allowed.flatMap((glob) => glob.replace(/^\.?\//, '').split('/')[0] || []);
  return picomatch.isMatch(name, tops, { dot: true }) ? undefined : join(cwd, name);
}
