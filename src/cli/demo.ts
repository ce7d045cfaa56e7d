import { cp, mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { shellWord } from '../domain/shell-word.js';
import { makeSampleRepo } from '../git/sample.js';
import { packageFile } from '../home/paths.js';
import { findProgram } from '../home/tools.js';
import { type Options, say } from './output.js';
import { start } from './start.js';

export async function demo(options: Options): Promise<void> {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'nightshift-demo-')));
  const repo = join(root, 'temperature');
  await mkdir(repo);
  await cp(packageFile('examples', 'demo'), repo, { recursive: true });
  await makeSampleRepo({ repo, env: process.env }, join(root, 'origin.git'));
  say(`A real night on a sample repository, ${repo}`);
  say('Its agents are scripted: no model is called and nothing is billed. One task is meant to end blocked.\n');
  await start({ ...options, repo, wait: true });
  // From a clone there is no `nightshift` on PATH yet.
  const program = (await findProgram('nightshift', process.env)) ? 'nightshift' : shellWord(process.argv[1] ?? '');
  say(`
Try the morning's commands on it:
  ${program} report --repo ${shellWord(repo)}
  ${program} answer B1 "Use Open-Meteo" --wait --repo ${shellWord(repo)}
The service stays up for the Web UI, until:
  ${program} service stop`);
  process.exitCode = 0;
}
