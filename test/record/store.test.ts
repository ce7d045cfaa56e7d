import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { reattachTaskWorktrees, worktreesFolderOf } from '../../src/home/checkouts.js';
import { nextLogFile, recordFiles } from '../../src/record/files.js';
import { latestRecord, readNights, readRecords, saveRecord } from '../../src/record/store.js';
import { sampleRecord } from '../support/record.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

const checkoutAt = (repo) => ({ repo, gitDir: join(repo, '.git') });
const ids = async (checkout) => (await readRecords(checkout)).map(({ id }) => id);

/** A night as the first release stored it: in the checkout alone. */
function storeAsFirstRelease(repo, name, id, changes = {}) {
  const log = join(repo, '.nightshift', `LOG-${name}.md`);
  const record = sampleRecord({ id, log, ...changes });
  writeFiles(repo, { [`.nightshift/night-${name}.json`]: JSON.stringify(record), [`.nightshift/LOG-${name}.md`]: id });
  return record;
}

test("the first release's records are taken over whole, in the order that they began, and outlive a clean", async () => {
  const { repo, git } = makeRepo();
  const records = [
    storeAsFirstRelease(repo, '2027-01-15', '20270114110000-aaaaaa'),
    storeAsFirstRelease(repo, '2027-01-14', '20270114230000-bbbbbb'),
  ];
  expect(await readRecords(checkoutAt(repo))).toEqual(records);
  git('clean', '-fdx');
  expect(await readRecords(checkoutAt(repo))).toEqual(records);
  expect(basename(await nextLogFile(checkoutAt(repo), '2027-01-14'))).toBe('LOG-2027-01-14-2.md');
});

test('nights of one date in two worktrees are both kept, each with its own log', async () => {
  const { repo, root, git } = makeRepo();
  const linked = join(root, 'linked');
  git('worktree', 'add', linked, '-b', 'feature');
  storeAsFirstRelease(repo, '2027-01-14', '20270114230000-bbbbbb');
  storeAsFirstRelease(linked, '2027-01-14', '20270114110000-aaaaaa');
  for (const from of [repo, linked]) {
    const records = await readRecords({ ...checkoutAt(repo), repo: from });
    expect(records.map(({ log }) => readFileSync(log, 'utf8'))).toEqual(records.map(({ id }) => id));
    expect(records).toHaveLength(2);
  }
});

test("a night that the first release's worker still writes is read from its copy", async () => {
  const { repo } = makeRepo();
  storeAsFirstRelease(repo, '2027-01-14', 'night', { status: 'running' });
  const [{ stored }] = await recordFiles(checkoutAt(repo));
  utimesSync(stored, 1, 1);
  storeAsFirstRelease(repo, '2027-01-14', 'night', { status: 'complete', updated: '2027-01-16T00:00:00.000Z' });
  expect((await latestRecord(checkoutAt(repo))).status).toBe('complete');
  storeAsFirstRelease(repo, '2027-01-14', 'night', { status: 'paused', updated: '2020-01-01T00:00:00.000Z' });
  expect((await latestRecord(checkoutAt(repo))).status).toBe('running');
});

test('either of a record and its copy stands in for the other, and the repair forgets one that has neither', async () => {
  const { repo } = makeRepo();
  const checkout = checkoutAt(repo);
  storeAsFirstRelease(repo, '2027-01-13', '20270113230000-aaaaaa');
  const record = storeAsFirstRelease(repo, '2027-01-14', '20270114230000-bbbbbb');
  const { stored, copies } = (await recordFiles(checkout)).at(-1);
  for (const file of [stored, ...copies]) {
    await saveRecord(checkout, record);
    writeFileSync(file, '{"version": 1, "id');
    expect(await latestRecord(checkout)).toEqual(record);
  }
  writeFileSync(stored, '');
  await expect(latestRecord(checkout)).rejects.toThrow('2027-01-14 is damaged');
  const { records, damaged } = await readNights(checkout);
  expect([records.length, damaged.length]).toEqual([1, 1]);
  execaSync('sh', ['-c', damaged[0].repair.split('To forget it: ')[1]]);
  expect(await readNights(checkout)).toEqual({ records, damaged: [] });
});

test("a later release's record is refused, not passed over", async () => {
  const { repo } = makeRepo();
  writeFiles(repo, { '.nightshift/night-2027-01-14.json': '{"version": 2}' });
  await expect(readRecords(checkoutAt(repo))).rejects.toThrow('later version');
});

test('nights stay in the order that they ran in, whatever their dates', async () => {
  const dates = fc.array(fc.constantFrom('2020-01-01', '2027-01-13', '2027-01-14', '2040-01-01'), { maxLength: 12 });
  const holds = async (nights) => {
    const checkout = checkoutAt(tempDir());
    // As if the clock had since been set back.
    storeAsFirstRelease(checkout.repo, '2090-01-01', '20900101000000-aaaaaa');
    for (const [index, date] of nights.entries())
      await saveRecord(checkout, sampleRecord({ id: String(index), log: await nextLogFile(checkout, date) }));
    expect((await ids(checkout)).slice(1)).toEqual(nights.map((_, index) => String(index)));
  };
  await fc.assert(fc.asyncProperty(dates, holds), { seed: 14, numRuns: 10 });
});

test.each([
  ['the repository alone', [['code/project', 'code/renamed']], 'code/renamed', 'code/project.nightshift'],
  ['the folder above both', [['code', 'work']], 'work/project', 'work/project.nightshift'],
  [
    'each of the two',
    ['', '.nightshift'].map((end) => [`code/project${end}`, `code/renamed${end}`]),
    'code/renamed',
    'code/renamed.nightshift',
  ],
])("a task's worktree is found and works after a rename of %s", async (_, moves, repo, folder) => {
  const { root, repo: made, env } = makeRepo();
  const git = (cwd, ...args) => execaSync('git', args, { cwd: join(root, cwd), env }).stdout;
  mkdirSync(join(root, 'code'));
  renameSync(made, join(root, 'code/project'));
  git('code/project', 'worktree', 'add', '../project.nightshift/x', '-b', 'nightshift/x');
  for (const [from, to] of moves) renameSync(join(root, from), join(root, to));

  const checkout = checkoutAt(join(root, repo));
  await reattachTaskWorktrees(checkout);
  expect(await worktreesFolderOf(checkout)).toBe(join(root, folder));
  expect(git(`${folder}/x`, 'branch', '--show-current')).toBe('nightshift/x');
  git(repo, 'worktree', 'remove', join(root, folder, 'x'));
  rmSync(join(root, folder), { recursive: true });
  expect(existsSync(join(checkout.gitDir, 'worktrees', 'x'))).toBe(false);
  expect(await worktreesFolderOf(checkout)).toBe(join(root, `${repo}.nightshift`));
});
