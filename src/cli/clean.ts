import { openProfile } from '../home/open.js';
import { clean as cleanUp } from '../morning/clean.js';
import { plain } from '../report/text.js';
import { type Options, print } from './output.js';

export async function clean(options: Options): Promise<void> {
  const cleaned = await cleanUp(await openProfile({ repo: options.repo, env: process.env }));
  const lines = [
    ...cleaned.removed.map((path) => `Removed ${path}`),
    ...cleaned.kept.map(({ worktree, reason }) => `Kept ${worktree}: ${reason}`),
    ...(cleaned.waiting ? ['Kept the caches: the night waits for reviews. `nightshift stop` ends it.'] : []),
  ];
  print(options, cleaned, lines.map(plain).join('\n') || 'Nothing to clean.');
}
