import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { claudeSubscription, claudeTokenFile } from '../../src/agents/claude-login.js';
import { conversationsIn } from '../../src/agents/conversations.js';
import { BadConfig, readConfig } from '../../src/agents/user-config.js';
import { readTail } from '../../src/home/files.js';
import { readNote } from '../../src/home/note.js';
import { jobIds, jobsDir, readOutcome } from '../../src/jobs/stored.js';
import { copyInto } from '../../src/project/copy.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

/** Even root cannot open a link to itself. */
function unreadable(path = join(tempDir(), 'file')) {
  mkdirSync(join(path, '..'), { recursive: true });
  symlinkSync(path, path);
  return path;
}

const missing = () => join(tempDir(), 'missing');

test("an agent's settings that cannot be read are not taken for empty ones", async () => {
  const error = await readConfig(unreadable(), z.object({})).catch((error) => error);
  expect([error instanceof BadConfig, error.message]).toEqual([true, expect.stringContaining('cannot be read')]);
  expect(await readConfig(missing(), z.object({}))).toEqual({});
});

test('a kept token that cannot be read does not give way to another login', async () => {
  const home = tempDir();
  unreadable(claudeTokenFile(home));
  writeFiles(home, { '.credentials.json': '{"claudeAiOauth":{"accessToken":"made-up"}}' });
  await expect(claudeSubscription(home, home, {})).rejects.toThrow('cannot be read');
});

test.each([
  ['a note', (path) => readNote(path, z.number()), undefined],
  ["an agent's answer", (path) => readTail(path, 10), ''],
  ['a folder of conversations', (path) => conversationsIn(path, 'claude'), []],
  ["a job's result", async (path) => readOutcome(path), undefined],
])('%s is absent only if it is not found', async (_, read, absent) => {
  await expect(read(unreadable())).rejects.toMatchObject({ code: 'ELOOP' });
  expect(await read(missing())).toEqual(absent);
});

test('a note that a power cut left empty is absent', async () => {
  const folder = tempDir();
  writeFiles(folder, { note: '' });
  expect(await readNote(join(folder, 'note'), z.number())).toBeUndefined();
});

test('jobs that cannot be listed are not taken for none', async () => {
  const profile = makeRepo().profile();
  expect(await jobIds(profile, '')).toEqual([]);
  unreadable(jobsDir(profile));
  await expect(jobIds(profile, '')).rejects.toMatchObject({ code: 'ELOOP' });
});

test('a `copy` file that cannot be read is not skipped', async () => {
  const repo = makeRepo();
  unreadable(join(repo.repo, '.env'));
  await expect(copyInto(repo.profile({ copy: ['.env'] }), tempDir())).rejects.toMatchObject({ code: 'ELOOP' });
});
