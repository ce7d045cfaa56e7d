import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { copiesDir } from '../../src/home/paths.js';
import { remove } from '../../src/home/remove.js';
import { findSeed, saveSeed } from '../../src/project/seed.js';
import { keepUsedInstall, plantInstall } from '../../src/project/used-installs.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

const sh = (cwd, script) => execFileSync('sh', ['-c', script], { cwd, encoding: 'utf8' });

/** Each path's kind, mode and link, and each file's content, with the checkout's own path taken out. */
const listing = (dir) =>
  sh(dir, 'find . | sort | xargs ls -ld | tr -s " " | cut -d" " -f1,9-; find . -type f | sort | xargs cat').replaceAll(
    dir,
    'HERE',
  );

async function open(parallel = 2) {
  const profile = makeRepo({ a: '' }, { origin: false }).profile({ sandbox: false, parallel });
  const newSeed = async (key, text) => {
    const origin = tempDir();
    writeFiles(origin, {
      'deps/one/index.js': `one ${text}`,
      'deps/two/index.js': `two ${text}`,
      'deps/still/index.js': 'still',
      'deps/own.pth': `${origin}/src`,
      'app/deps/three.js': 'three',
    });
    sh(origin, 'ln -s "$PWD/src" deps/link; touch -t 202001010000 deps/one/* deps/two/*');
    await saveSeed(profile, { key, origin, roots: ['deps', 'app/deps'] });
    return findSeed(profile, key);
  };
  const seed = await newSeed('first', 'A');
  async function checkout({ from = seed, dir = join(tempDir(), 'tree') } = {}) {
    mkdirSync(dir, { recursive: true });
    await plantInstall(profile, [from], dir);
    // File systems stamp with a coarse clock, and no agent starts this soon.
    await sleep(25);
    return dir;
  }
  const discard = (dir) => keepUsedInstall(profile, dir).then(() => remove(dir));
  const kept = () => (existsSync(copiesDir(profile)) ? readdirSync(copiesDir(profile)) : []);
  return { checkout, discard, kept, newSeed };
}

/** A copy would have a later one, even under the same inode number. */
const changedAt = (dir) => statSync(join(dir, 'deps/still/index.js')).ctimeMs;

test("the next checkout gets the last one's files, pointing at itself", async () => {
  const { checkout, discard, kept } = await open();
  const first = await checkout();
  const [wanted, time] = [listing(first), changedAt(first)];
  await discard(first);
  const second = await checkout();
  expect([changedAt(second), listing(second), kept()]).toEqual([time, wanted, []]);
  expect(readFileSync(join(second, 'deps/own.pth'), 'utf8')).toBe(`${second}/src`);
});

const DEEDS = [
  'touch -r deps/one/index.js time && printf "one X" > deps/one/index.js && touch -r time deps/one/index.js',
  'echo planted > deps/one/extra.js',
  'rm -rf deps/two',
  'chmod +x deps/two/index.js',
  'chmod a-w deps/one',
  'mv deps/one deps/x && mv deps/two deps/one && mv deps/x deps/two',
  'rm -rf deps/one && ln -s ../app deps/one',
  'rm -f deps/link && mkdir deps/link',
  'echo elsewhere > deps/own.pth',
  'rm -rf deps && ln -s app deps',
  'rm -rf app',
  'rm -rf app/deps && echo > app/deps',
];

test('whatever an agent did to them, the next checkout has what a fresh copy would', async () => {
  const { checkout, discard } = await open();
  let dir = await checkout();
  const wanted = listing(dir);
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(DEEDS, { minLength: 1, maxLength: 3 }), async (deeds) => {
      for (const deed of deeds) sh(dir, `{ ${deed}; } 2>/dev/null || true`);
      await discard(dir);
      dir = await checkout();
      expect(listing(dir)).toBe(wanted);
    }),
    { seed: 23, numRuns: 30, examples: DEEDS.map((deed) => [[deed]]) },
  );
});

test('a link in place of a folder takes nothing from where it leads', async () => {
  const { checkout, discard } = await open();
  const [dir, outside] = [await checkout(), tempDir()];
  writeFiles(outside, { 'deps/mine.js': 'mine' });
  sh(dir, `rm -r app && ln -s ${outside} app`);
  await discard(dir);
  expect(readdirSync(join(outside, 'deps'))).toEqual(['mine.js']);
});

test('a forged folder that is older than the install is not trusted', async () => {
  const { checkout, discard } = await open();
  const dir = await checkout();
  sh(dir, 'mkdir forged && printf "one X" > forged/index.js && touch -r deps/one/index.js forged/index.js');
  await checkout({ dir });
  await remove(join(dir, 'deps/one'));
  renameSync(join(dir, 'forged'), join(dir, 'deps/one'));
  await discard(dir);
  expect(readFileSync(join(await checkout(), 'deps/one/index.js'), 'utf8')).toBe('one A');
});

test('what an attempt that was cut short left in the checkout is not trusted', async () => {
  const { checkout, discard } = await open();
  const dir = await checkout();
  sh(dir, DEEDS[0]);
  await discard(await checkout());
  expect(readFileSync(join(await checkout({ dir }), 'deps/one/index.js'), 'utf8')).toBe('one A');
});

test('files of another install are not trusted, though their sizes and dates are the same', async () => {
  const { checkout, discard, newSeed } = await open();
  await discard(await checkout());
  const dir = await checkout({ from: await newSeed('second', 'B') });
  expect(readFileSync(join(dir, 'deps/one/index.js'), 'utf8')).toBe('one B');
});

test('two are kept for each slot, and checkouts that start at once each get their own', async () => {
  const { checkout, discard, kept } = await open(1);
  const dirs = [await checkout(), await checkout(), await checkout()];
  const [wanted, times] = [listing(dirs[0]), dirs.map(changedAt)];
  for (const dir of dirs) await discard(dir);
  expect(kept()).toHaveLength(2);
  const next = await Promise.all([checkout(), checkout(), checkout()]);
  expect(next.map(listing)).toEqual([wanted, wanted, wanted]);
  expect(next.map(changedAt).filter((time) => times.includes(time))).toHaveLength(2);
});
