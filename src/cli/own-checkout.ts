import { dirname } from 'node:path';
import { locateRepo } from '../git/locate.js';
import { mainCheckoutOf, worktreesFolderOf } from '../home/checkouts.js';

/** The user's checkout for a folder. In a task's worktree, where `open` sends them, that is the main one. */
export async function ownCheckout(folder: string): Promise<string> {
  const checkout = await locateRepo(folder, process.env);
  const main = mainCheckoutOf(checkout);
  if (!main || dirname(checkout.repo) !== (await worktreesFolderOf(checkout))) return checkout.repo;
  // The command may delete the folder that it was typed in.
  process.chdir(main);
  return main;
}
