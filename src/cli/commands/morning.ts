import { Option } from 'commander';
import type { Define } from './define.js';

export function morningCommands(define: Define): void {
  const command: Define = (...definition) =>
    define(...definition).hook('preAction', async (self) => {
      self.setOptionValue('repo', await (await import('../own-checkout.js')).ownCheckout(self.opts().repo));
    });
  define('report', "Open the latest night's page: what needs you, the PRs, a chart and the diffs", 'report').action(
    async (options) => (await import('../report.js')).report(options),
  );
  command('land [tasks...]', 'Merge finished tasks into the default branch, in the rehearsed order', 'land 1 3')
    .option('--yes', 'do not ask first')
    .addOption(
      new Option('--method <method>', "in place of the repository's usual one").choices(['merge', 'squash', 'rebase']),
    )
    .option('--offline', 'without GitHub: land what is here, and do not fetch from origin')
    .option('--timeout <duration>', "how long to wait for one PR's checks, or for the merge queue", '1h')
    .action(async (names, options) => (await import('../land.js')).land(names, options));
  command('undo <task>', "Close a task's PR, and delete its branch and worktree", 'undo 3')
    .option('--yes', 'do not ask first')
    .action(async (name, options) => (await import('../undo.js')).undo(name, options));
  command('open <task>', "Set up a task's worktree, and print how to resume its agent's conversation", 'open 3').action(
    async (name, options) => (await import('../open.js')).open(name, options),
  );
  command('clean', 'Remove the worktrees and caches that hold no unpushed work', 'clean').action(async (options) =>
    (await import('../clean.js')).clean(options),
  );
  command('tick', 'Tick the tasks that have merged, in your task files', 'tick').action(async (options) =>
    (await import('../tick.js')).tick(options),
  );
}
