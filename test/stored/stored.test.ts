import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/home/paths.js';
import { isLinux } from '../support/linux.js';
import { eventually, nightshift } from '../support/night.js';
import { beforeCleanup, tempDir } from '../support/repo.js';
import { replaceInFiles } from './paths.mjs';

// What each released format version stored, made by make.mjs. Every later build must open it and finish its nights.

const FIXTURES = packageFile('test', 'stored', 'fixtures');
const temporal = execFileSync('which', ['temporal'], { encoding: 'utf8' }).trim();

/** Unpacks it as if it had been stored just now, by a release that is since deleted. */
function restore(archive) {
  const root = tempDir();
  execFileSync('tar', ['-xzf', join(FIXTURES, archive), '--no-same-owner', '-C', root]);
  const { PATH } = process.env;
  const places = { '@ROOT@': root, '@PATH@': PATH, '@NODE@': process.execPath, '@TEMPORAL@': temporal };
  replaceInFiles(root, { ...places, '@RELEASE@': join(root, 'deleted') });
  for (const worktree of ['running.nightshift/be-implementing', 'waiting.nightshift/wait-for-a-review'])
    execFileSync('git', ['-C', join(root, worktree), 'checkout', '-q', 'nightshift.yaml']);
  const age = Date.now() - Number(readFileSync(join(root, 'stored-at'), 'utf8'));
  for (const name of readdirSync(root, { recursive: true }).filter((name) => name.endsWith('/opening.json'))) {
    const opening = JSON.parse(readFileSync(join(root, name), 'utf8'));
    opening.clock.endsAt += age;
    opening.clock.windows = [[0, opening.clock.endsAt]];
    writeFileSync(join(root, name), JSON.stringify(opening));
  }
  writeFileSync(join(root, 'agent', 'later'), '');

  const env = { PATH, HOME: join(root, 'home'), NIGHTSHIFT_HOME: join(root, 'state'), TZ: 'UTC' };
  beforeCleanup(() => nightshift(['service', 'stop'], { env, cwd: root }));
  async function cli(repo, ...args) {
    const { stdout, stderr } = await nightshift([...args, '--json'], { env, cwd: join(root, repo) });
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }
  return { root, cli };
}

const outcomes = ({ tasks }) => tasks.map(({ title, status, reviewsPending }) => [title, status, reviewsPending]);

describe.each(readdirSync(FIXTURES))('%s', (archive) => {
  test('its ended night opens whole, and its blocker can be answered under its settings', async () => {
    const { root, cli } = restore(archive);
    rmSync(join(root, 'state'), { recursive: true });
    const folder = join(root, 'ended', '.nightshift');
    const file = readdirSync(folder).find((name) => name.endsWith('.json'));
    const { folded: _, ...stored } = JSON.parse(readFileSync(join(folder, file), 'utf8'));
    expect(await cli('ended', 'status')).toMatchObject(stored);

    const record = await cli('ended', 'answer', 'B1', 'That one', '--wait');
    expect(outcomes(record)).toEqual([
      ['Be done', 'done', false],
      ['Be blocked', 'done', false],
    ]);
    expect(record.timeline.slice(0, stored.timeline.length)).toEqual(stored.timeline);
    expect(record.decisions.slice(0, stored.decisions.length)).toEqual(stored.decisions);
  });

  test('its database opens: the schedule is there, and the running and the waiting night finish', async () => {
    const { root, cli } = restore(archive);
    // Builds of one Temporal server name their CLI's version differently. Any other server must not open the database.
    const versionFile = join(root, 'state', 'service', 'temporal', 'version');
    const [made, ours] = [
      readFileSync(versionFile, 'utf8'),
      execFileSync(temporal, ['--version'], { encoding: 'utf8' }),
    ];
    expect(ours).toContain(/Server [\d.]+/.exec(made)[0]);
    writeFileSync(versionFile, ours.split('\n')[0]);

    expect(await cli('ended', 'schedule', 'list')).toMatchObject([{ at: '02:30', days: ['MONDAY'] }]);
    const ended = (repo) =>
      eventually(async () => {
        const record = await cli(repo, 'status');
        return record.finished && record;
      });
    const [running, waiting] = await Promise.all([ended('running'), ended('waiting')]);
    expect(outcomes(waiting)).toEqual([['Wait for a review', 'done', false]]);
    const titles = ['Be done before', 'Be implementing', 'Come after'];
    // Where payloads are now encrypted, a request that lacks the key is not carried over.
    if (isLinux) titles.push('Be asked for');
    expect(outcomes(running)).toEqual(titles.map((title) => [title, 'done', false]));
    expect([running.needsYou, waiting.needsYou]).toEqual([[], []]);
    const show = ['-C', join(root, 'running.git'), 'show', 'nightshift/be-implementing:draft.txt'];
    expect(execFileSync('git', show, { encoding: 'utf8' })).toBe('half done\n');
  });
});
