import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { worktreesDir } from '../../src/home/paths.js';
import { runNight } from '../support/night.js';
import { tempDir } from '../support/repo.js';

// Each run says what it found among the dependencies, and then spoils them.
function agent({ step, sh, write, data }) {
  if (step === 'plan' || step === 'ping') return;
  const found = sh('cat node_modules/lib/index.js; ls node_modules/lib').trim().replaceAll('\n', ' ');
  const copiedAt = sh(`node -p 'fs.statSync("node_modules/lib/still.js").ctimeMs'`).trim();
  sh(`echo '${JSON.stringify({ found, copiedAt })}' >> ${data.seen}`);
  write('node_modules/lib/index.js', 'spoilt\n');
  write('node_modules/lib/extra.js', '');
}

test('later worktrees and reviews get the dependencies of earlier ones, with nothing that an agent did to them', async () => {
  const folder = tempDir();
  const night = await runNight({
    todo: ['One', 'Two', 'Three'],
    files: { '.gitignore': 'node_modules\n' },
    settings: {
      parallel: 1,
      adversarial: 'thorough',
      setup:
        'mkdir -p node_modules/lib && echo installed > node_modules/lib/index.js && touch node_modules/lib/still.js',
      checks: ['grep -q installed node_modules/lib/index.js'],
      sandbox: { write: [folder] },
    },
    data: { seen: join(folder, 'seen') },
    agent,
  });
  await night.closed();
  const runs = readFileSync(join(folder, 'seen'), 'utf8').trim().split('\n').map(JSON.parse);
  expect(night.statuses).toEqual(['done', 'done', 'done']);
  expect(runs.map(({ found }) => found)).toEqual(Array(9).fill('installed index.js still.js'));
  // A task's challenge starts when its review has ended, so at most two copies are in use for each task.
  expect(new Set(runs.map(({ copiedAt }) => copiedAt)).size).toBeLessThanOrEqual(6);
  expect(existsSync(worktreesDir(night.repo))).toBe(false);
});
