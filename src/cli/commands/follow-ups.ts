import type { Command } from 'commander';
import type { Define } from './define.js';

export function followUpCommands(define: Define): void {
  const command = (...words: Parameters<Define>): Command =>
    define(...words).option('--wait', 'follow the night until it ends; Ctrl-C only detaches');
  const load = () => import('../follow-up.js');
  command('add <text>', 'Give the running night one more task', 'add "Fix the typos in the guide"').action(
    async (text, options) => (await load()).request({ is: 'add', text }, options),
  );
  command('answer <blocker> <text>', 'Unblock a task and its dependents', 'answer B2 "Use the v2 API"').action(
    async (about, text, options) => (await load()).request({ is: 'answer', about, text }, options),
  );
  command('overrule <decision> <text>', 'Redo work with another option', 'overrule D4 "Keep the old name"').action(
    async (about, text, options) => (await load()).request({ is: 'overrule', about, text }, options),
  );
  command('retry [task]', 'Try a task again, after a fix to the settings', 'retry --blocked')
    .option('--blocked', 'every blocked task')
    .action(async (task, options) => (await load()).retry(task, options));
}
