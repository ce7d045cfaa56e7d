import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mergeSeries } from '../src/git/series.js';

for (const size of [20, 250, 1000]) {
  for (const stacked of [false, true]) await row(size, stacked);
}

/** The rehearsal's merges, without its checks. Each task adds one file. */
async function row(size: number, stacked: boolean): Promise<void> {
  const repo = mkdtempSync(join(tmpdir(), 'ns-bench-'));
  const git = (args: string[], input = '') => execFileSync('git', args, { cwd: repo, input, encoding: 'utf8' });
  const commit = (at: number) =>
    `commit refs/heads/t${at}\ncommitter Bench <bench@example.com> ${1_700_000_000 + at} +0000\ndata 0\n` +
    `${at > 0 ? `from refs/heads/t${stacked ? at - 1 : 0}\n` : ''}M 644 inline d${at % 30}/f${at}\ndata 0\n\n`;
  const all = Array.from({ length: size + 1 }, (_, at) => at);
  git(['init', '-q']);
  git(['fast-import', '--quiet'], all.map(commit).join(''));
  const [base = '', ...heads] = git(['rev-parse', ...all.map((at) => `t${at}`)])
    .trim()
    .split('\n');
  const start = performance.now();
  const { trees } = await mergeSeries({ repo, env: process.env }, base, heads);
  const each = (performance.now() - start) / size;
  console.log(
    `${trees.length - 1} ${stacked ? 'stacked' : 'independent'} tasks`.padEnd(26),
    `${each.toFixed(1)} ms a task`,
  );
  rmSync(repo, { recursive: true });
}
