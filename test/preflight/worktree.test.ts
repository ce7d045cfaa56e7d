import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/home/paths.js';
import { probeWorktree } from '../../src/preflight/worktree.js';
import { prepareNight } from '../support/night.js';
import { makeRepo } from '../support/repo.js';

test('the trial leaves nothing behind', async () => {
  const { profile, base, root, repo, git } = makeRepo({ 'a.txt': 'a\r\n' }, { origin: false });
  git('config', 'core.autocrlf', 'true');
  git('config', 'core.safecrlf', 'true');
  const before = readdirSync(join(repo, '.git'));
  expect(await probeWorktree(profile(), base)).toEqual([]);
  expect([readdirSync(root), readdirSync(join(repo, '.git'))]).toEqual([['project'], before]);
});

test.each(['smudge', 'clean'])('a filter whose %s fails is refused', async (side) => {
  const { profile, base, git, root } = makeRepo(
    { '.gitattributes': '*.txt filter=f\n', 'a.txt': 'a' },
    { origin: false },
  );
  for (const each of ['smudge', 'clean']) git('config', `filter.f.${each}`, each === side ? 'false' : 'cat');
  git('config', 'filter.f.required', 'true');
  expect(await probeWorktree(profile(), base)).toMatchObject([
    { verdict: 'refuse', text: expect.stringContaining('a.txt') },
  ]);
  expect(readdirSync(root)).toEqual(['project']);
});

test("a file in the place of the worktrees' folder is refused", async () => {
  const { profile, base, repo } = makeRepo();
  writeFileSync(`${repo}.nightshift`, '');
  expect(await probeWorktree(profile(), base)).toMatchObject([{ text: expect.stringContaining('is not a folder') }]);
});

// Root writes anywhere, unless it gives up that power.
const AS_USER = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override', '--'] : [];
const canDrop = AS_USER.length === 0 || spawnSync(AS_USER[0], [...AS_USER.slice(1), 'true']).status === 0;

(canDrop ? test : test.skip)(
  'a parent folder that cannot be written is refused, until the folder is made',
  async () => {
    const { root, repo, env } = await prepareNight({ todo: ['One'], settings: { sandbox: false } });
    const [program, ...args] = [...AS_USER, process.execPath, packageFile('dist', 'nightshift.js'), 'doctor'];
    const doctor = () => spawnSync(program, args, { cwd: repo, env, encoding: 'utf8' });
    chmodSync(root, 0o555);
    const refused = doctor();
    chmodSync(root, 0o755);
    expect(refused.status).toBe(1);
    const [, repair] = /cannot be written.*\n\s+Run: (.*)/.exec(refused.stdout + refused.stderr);
    expect(spawnSync('sh', ['-c', repair.replaceAll('sudo ', '')]).status).toBe(0);
    chmodSync(root, 0o555);
    const { status } = doctor();
    chmodSync(root, 0o755);
    expect(status).toBe(0);
  },
);
